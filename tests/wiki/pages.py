"""A small wiki in the real one's markup. The text is our own."""


def function(address, name, parent, kind, realm, description, args=(), rets=(), after=""):
    overloads = args if args and isinstance(args[0], list) else [args] if args else []
    body = "".join(f"<args>\r\n\t\t{''.join(overload)}\r\n\t</args>" for overload in overloads)
    body += f"<rets>{''.join(rets)}</rets>" if rets else ""
    return address, (
        f'<function name="{name}" parent="{parent}" type="{kind}">\r\n'
        f"\t<description>\r\n\t\t{description}\r\n\t</description>\r\n"
        f"\t<realm>{realm}</realm>\r\n\t{body}\r\n</function>\r\n{after}"
    )


def library(address, realm, description, *args, **more):
    parent, _, name = address.partition(".")
    return function(address, name, parent, "libraryfunc", realm, description, *args, **more)


def method(address, realm, description, *args, kind="classfunc", **more):
    parent, _, name = address.partition(":")
    return function(address, name, parent, kind, realm, description, *args, **more)


def arg(name, kind, text="", more=""):
    return f'<arg name="{name}" type="{kind}" {more}>{text}</arg>'


def ret(kind, text=""):
    return f'<ret name="" type="{kind}">{text}</ret>'


def type_page(address, name, what, summary, parent=""):
    parent = parent and f' parent="{parent}"'
    return address, f'<type name="{name}"{parent} is="{what}"><summary>{summary}</summary></type>'


def enum(family, realm, description, **values):
    items = "".join(f'<item key="{key}" value="{value}"></item>' for key, value in values.items())
    return f"Enums/{family}", (
        f"<enum><realm>{realm}</realm><description>{description}</description>"
        f"<items>{items}</items></enum>"
    )


EVERYWHERE = "Shared and Menu"
EXAMPLE = """<example>
\t<description>Lifts <page text="a player">Player</page> that is low down.</description>
\t<code>
\t\tif ply:GetPos().z < 0 and a<b then
\t\t\tply:SetPos( Vector( 0, 0, 10 ) )
\t\tend
\t</code>
\t<output>The player moves.</output>
</example>"""
GUIDE = """<cat>Dev.Lua</cat>
<title>Networking Basics</title>
# Why network?
The server and its clients share no variables. Use <page>net.Start</page> to pass data.
<upload src="1a/2b.png" size="10" name="diagram.png" />

## Limits
<warning>Never trust a client.</warning>
```lua
if #data < 64 then net.Start("<page>") end
```
Press <key>F1</key>, or read [the states](/gmod/States)."""

PAGES = dict(
    [
        type_page("Entity", "Entity", "class", "Anything in the world."),
        type_page("Player", "Player", "class", "Someone who plays.", parent="Entity"),
        type_page("Panel", "Panel", "class", "Part of a menu."),
        type_page("GM_Hooks", "GM", "class", "Hooks of the gamemode."),
        type_page("ENTITY_Hooks", "ENTITY", "class", "Hooks of scripted entities."),
        type_page("player(library)", "player", "library", "Finds players."),
        type_page("hook", "hook", "library", "Runs functions on events."),
        (
            "DFrame",
            "<panel><parent>Panel</parent><realm>Client and Menu</realm>"
            "<description>A window with a title bar.</description></panel>",
        ),
        method(
            "Entity:SetPos",
            "Shared",
            "Moves the entity to a place. <note>Physics may undo it.</note>",
            [arg("position", "Vector", "Where to go.")],
            after=EXAMPLE,
        ),
        method("Entity:GetPos", "Shared", "Tells where the entity is.", rets=[ret("Vector")]),
        method("Entity:EmitSound", "Shared", "Plays a sound from it.", [arg("name", "string")]),
        function("Entity:Use(function)", "Use", "Entity", "classfunc", "Server", "Presses it."),
        method("ENTITY:Use", "Server", "Runs when it is pressed.", kind="hook"),
        method("Player:Nick", "Shared", "Gives the player's name.", rets=[ret("string")]),
        method(
            "Player:Name",
            "Shared",
            "The name. <deprecated>It is old. Use <page>Player:Nick</page> instead.</deprecated>",
            rets=[ret("string")],
        ),
        method(
            "Player:Kick",
            "Server",
            "Throws a player out.",
            [arg("why", "string", "", 'default=""')],
        ),
        method(
            "Panel:SetPos",
            "Client and Menu",
            "Moves the panel.",
            [arg("x", "number"), arg("y", "number")],
        ),
        method(
            "DFrame:SetTitle",
            "Client and Menu",
            "Sets the title.",
            [arg("title", "string")],
            kind="panelfunc",
        ),
        method(
            "GM:PlayerSpawn",
            "Server",
            "Runs when a player spawns.",
            [arg("ply", "Player")],
            kind="hook",
        ),
        library(
            "Global.print", EVERYWHERE, "Writes values to the console.", [arg("args", "vararg")]
        ),
        library(
            "Global.LocalPlayer", "Client", "The player at this machine.", rets=[ret("Player")]
        ),
        library(
            "Global.Vector",
            EVERYWHERE,
            "Makes a vector.",
            [[arg(axis, "number", "", 'default="0"') for axis in "xyz"], [arg("other", "vector")]],
            [ret("Vector")],
        ),
        library(
            "hook.Add",
            EVERYWHERE,
            "Attaches a function to an event.",
            [arg("event", "string"), arg("id", "any"), arg("run", "function")],
        ),
        library(
            "concommand.Add",
            EVERYWHERE,
            "Makes a console command.",
            [
                arg("name", "string"),
                arg(
                    "run",
                    "function",
                    f"<callback>{arg('ply', 'Player')}{ret('boolean')}</callback>",
                ),
            ],
        ),
        library("player.GetAll", "Shared", "Lists all players.", rets=[ret("table<Player>")]),
        library(
            "surface.PlaySound", "Client and Menu", "Plays a sound file.", [arg("file", "string")]
        ),
        library("surface.DrawText", "Client", "Draws text on the screen.", [arg("text", "string")]),
        library("net.Start", "Shared", "Begins a message.", [arg("name", "string")]),
        library("math.ease.InBack", EVERYWHERE, "Eases in.", [arg("t", "number")], [ret("number")]),
        library("debug.setlocal", EVERYWHERE, "Sets a local. <removed>It was unsafe.</removed>"),
        function("math.pi", "pi", "math", "libraryfield", EVERYWHERE, "Pi.", rets=[ret("number")]),
        enum("KEY", EVERYWHERE, "Keys of the keyboard.", KEY_E=15, KEY_END=75),
        enum("TEXFILTER", "Client", "Texture filters.", **{"TEXFILTER.POINT": 1}),
        enum("NavDir", "Server", "<warning>These enums do not exist in game.</warning>", NORTH=0),
        (
            "Structures/Trace",
            "<cat>struct</cat><structure><realm>Shared</realm>"
            "<description>What to trace.</description><fields>"
            '<item name="start" type="Vector" default="Vector(0, 0, 0)">Where it begins.</item>'
            "</fields></structure>",
        ),
        (
            "gameevent/player_hurt",
            "<structure><realm>Shared</realm><description>A player lost health.</description>"
            '<fields><item name="health" type="number">What is left.</item></fields></structure>',
        ),
        ("Networking_Basics", GUIDE),
        ("Tables:_Bad_Habits", "# Holes\nThe length of a table with holes is anyone's guess."),
    ]
)
VIEWS = {"Entity:SetPos": 900, "hook.Add": 2000, "surface.PlaySound": 300}
