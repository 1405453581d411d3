-- GLuaTest's expectations.
local agent = ...
local show = agent.import("core/show")

local format = string.format

local function brief(value)
	return (string.gsub(show(value, { depth = 2, items = 8, room = 300 }), "\n%s*", " "))
end

local function need(value, kind, matcher)
	if type(value) ~= kind then error(format("%s needs a %s, not %s", matcher, kind, brief(value)), 0) end
end

local function step(key)
	return type(key) == "string" and string.find(key, "^[%a_][%w_]*$") and "." .. key or "[" .. brief(key) .. "]"
end

-- Where two values first differ, and what each has there.
local function difference(a, b, compared)
	if a == b then return end
	if type(a) ~= "table" or type(b) ~= "table" then return "", a, b end
	compared[a] = compared[a] or {}
	if compared[a][b] then return end
	compared[a][b] = true
	for key, value in pairs(a) do
		local path, left, right = difference(value, b[key], compared)
		if path then return step(key) .. path, left, right end
	end
	for key, value in pairs(b) do
		if a[key] == nil then return step(key), nil, value end
	end
end

-- Each takes { subject, arguments } and its own arguments. It returns whether it holds, what was
-- expected as a format of those arguments, and perhaps what was found.
local matchers = {}

function matchers.equal(it, other) return it.subject == other, "equal %s" end
function matchers.beLessThan(it, other) return it.subject < other, "be less than %s" end
function matchers.beGreaterThan(it, other) return it.subject > other, "be greater than %s" end
function matchers.beBetween(it, low, high) return it.subject >= low and it.subject <= high, "be between %s and %s" end
function matchers.beTrue(it) return it.subject == true, "be true" end
function matchers.beFalse(it) return it.subject == false, "be false" end
function matchers.beNil(it) return it.subject == nil, "be nil" end
function matchers.exist(it) return it.subject ~= nil, "exist" end
function matchers.beValid(it) return IsValid(it.subject), "be valid" end
function matchers.beInvalid(it) return not IsValid(it.subject), "be invalid" end
function matchers.beA(it, kind) return type(it.subject) == kind, "be of type %s", "its type is " .. type(it.subject) end

function matchers.beNaN(it)
	need(it.subject, "number", "beNaN")
	return it.subject ~= it.subject, "be NaN"
end

function matchers.aboutEqual(it, other, tolerance)
	need(it.subject, "number", "aboutEqual")
	tolerance = tolerance or 0.00001
	return it.subject == other or math.abs(it.subject - other) <= tolerance, "be within " .. tolerance .. " of %s"
end

function matchers.deepEqual(it, other)
	need(it.subject, "table", "deepEqual")
	need(other, "table", "deepEqual")
	local path, left, right = difference(it.subject, other, {})
	return not path, "deeply equal %s", path and format("at %s it has %s, not %s", path, brief(left), brief(right))
end

local function call(it, matcher)
	need(it.subject, "function", matcher)
	local ok, thrown = pcall(it.subject, unpack(it.arguments, 1, it.count))
	return ok, thrown, ok and "it succeeded" or "it raised " .. brief(thrown)
end

function matchers.succeed(it)
	local ok, _, found = call(it, "succeed")
	return ok, "succeed", found
end

function matchers.err(it)
	local ok, _, found = call(it, "err")
	return not ok, "raise an error", found
end

function matchers.errWith(it, message)
	need(message, "string", "errWith")
	local ok, thrown, found = call(it, "errWith")
	if not ok and type(thrown) == "string" then
		thrown = string.match(thrown, "^lua/.-:%d+: (.*)") or string.match(thrown, "^addons/.-:%d+: (.*)") or thrown
	end
	-- In GLuaTest, `notTo.errWith` too demands an error.
	if ok then return it.negated, it.negated and "succeed, but to raise something other than %s" or "raise %s", found end
	return thrown == message, "raise %s", found
end

function matchers.called(it, times)
	if type(it.subject) ~= "table" or not it.subject.IsStub then error("called needs a stub", 0) end
	local count = it.subject.callCount
	if it.negated or not times then return count > 0, "have been called", "calls: " .. count end
	return count >= times, "have been called at least %s times", "calls: " .. count
end

matchers.eq, matchers.beAn, matchers.haveBeenCalled = matchers.equal, matchers.beA, matchers.called

local function chain(it, on_failure)
	local self = {}
	return setmetatable(self, { __index = function(_, name)
		local matcher = matchers[name] or error("there is no expectation named " .. tostring(name), 0)
		return function(first, second)
			if rawequal(first, self) then error("call it with a dot: ." .. name .. "()", 0) end
			local holds, wanted, found = matcher(it, first, second)
			if (not holds) == it.negated then return end
			local subject = type(it.subject) == "table" and it.subject.IsStub and "the stub" or brief(it.subject)
			on_failure(format("Expected %s %s %s%s", subject, it.negated and "not to" or "to",
				format(wanted, brief(first), brief(second)), found and "; " .. found or ""))
		end
	end })
end

--- `on_failure(message)` hears of each expectation that does not hold.
return function(on_failure, subject, ...)
	local function side(negated, ...)
		return chain({ subject = subject, arguments = { ... }, count = select("#", ...), negated = negated }, on_failure)
	end
	local positive, negative = side(false, ...), side(true, ...)
	return { to = positive, was = positive, notTo = negative, toNot = negative, wasNot = negative }
end
