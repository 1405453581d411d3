-- Takes the escape menu away for as long as a picture needs.
local agent = ...
if not MENU_DLL then return end

local MOST_SECONDS = 5
local hiding

agent.task("hide_menu", function(_, request)
	if IsInLoading() or not gui.IsGameUIVisible() then return end
	hiding = agent.spawn(function(task)
		task:finally(gui.ActivateGameUI)
		gui.HideGameUI()
		task:sleep(MOST_SECONDS)
	end)
	request:frames(2)
end)

agent.handle("restore_menu", function()
	if hiding then hiding:cancel() end
end)
