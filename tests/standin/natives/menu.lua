-- What only the menu realm has.
local native = use("native")

G.IsInGame = native.session_field("in_game")
G.IsInLoading = native.session_field("loading")

local UI_COMMANDS = { quit = "quit", quitnoconfirm = "quit", disconnect = "disconnect" }

function G.RunGameUICommand(command)
    command = native.check(command, "string", 1)
    engine("console.add", UI_COMMANDS[command:lower()] or command:match("^engine (.+)") or "")
end

function G.JoinServer(address)
    engine("console.add", "disconnect\nconnect " .. native.check(address, "string", 1))
end
G.permissions = { Connect = G.JoinServer }
