if SERVER then AddCSLuaFile() end

return {
	description = "Questions about the entities on the map",
	tools = {
		{
			name = "count",
			description = "Count the entities of a class",
			realm = "server",
			inputSchema = {
				type = "object",
				properties = { class = { type = "string" } },
				required = { "class" },
			},
			run = function(args)
				return #ents.FindByClass(args.class)
			end,
		},
	},
}
