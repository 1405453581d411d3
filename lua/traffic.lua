-- Counts net messages. Sizes are differences, because the engine adds bits of its own to its counts.
local agent = ...
local detour = agent.import("core/detour")

if MENU_DLL then return end

local HEADER_BITS = 16
local SENDERS = { "Send", "SendOmit", "SendPAS", "SendPVS", "Broadcast", "SendToServer" }

local function bits_of(counter)
	return (select(2, counter()))
end

local function new_tally()
	local rows, by_key = {}, {}
	return rows, function(direction, name, bits)
		local key = direction .. string.lower(name)
		local row = by_key[key]
		if not row then
			row = { direction = direction, name = name, count = 0, bits = 0, most = 0, unread = 0, most_unread = 0 }
			by_key[key], rows[#rows + 1] = row, row
		end
		row.count, row.bits, row.most = row.count + 1, row.bits + bits, math.max(row.most, bits)
		return row
	end
end

local function watch_sending(wrap, count)
	local name, empty
	local function started(given, ...)
		name, empty = tostring(given), bits_of(net.BytesWritten)
		return ...
	end
	wrap(net, "Start", function()
		return function(start, given, ...) return started(given, start(given, ...)) end
	end)
	for _, sender in ipairs(SENDERS) do
		wrap(net, sender, function()
			return function(send, ...)
				local bits = name and empty and bits_of(net.BytesWritten)
				if bits then count("sent", name, bits - empty) end
				name = nil
				return send(...)
			end
		end)
	end
end

-- Returns the function that takes in the receivers that there are now.
local function watch_receiving(wrap, count)
	local length, spelled = nil, {}
	wrap(net, "Incoming", function()
		return function(incoming, bits, ...)
			length = bits - HEADER_BITS
			return incoming(bits, ...)
		end
	end)
	wrap(net, "ReadHeader", function()
		return function(read)
			local id = read()
			local name = id and util.NetworkIDToString(id)
			if name then spelled[string.lower(name)] = name end
			if name and length and not net.Receivers[string.lower(name)] then
				count("received", name, length).unheard = true
			end
			length = nil
			return id
		end
	end)

	local function finished(row, bits, before, ...)
		local after = bits_of(net.BytesLeft)
		local unread = before and after and bits - (before - after) or 0
		if unread > 0 then row.unread, row.most_unread = row.unread + 1, math.max(row.most_unread, unread) end
		return ...
	end

	return function()
		for name, receiver in pairs(net.Receivers) do
			wrap(net.Receivers, name, function()
				local info = debug.getinfo(detour.original(receiver), "S")
				return function(receive, bits, ...)
					if type(bits) ~= "number" then return receive(bits, ...) end
					local row = count("received", spelled[name] or name, bits)
					row.file, row.line = info.short_src, info.linedefined
					return finished(row, bits, bits_of(net.BytesLeft), receive(bits, ...))
				end
			end)
		end
	end
end

agent.task("net_trace", function(args, request)
	local wrap, started = detour.during(request), agent.now()
	local rows, count = new_tally()
	watch_sending(wrap, count)
	request:wait(watch_receiving(wrap, count), args.seconds)
	return { rows = rows, seconds = agent.now() - started }
end)
