-- The stand-in's main menu. Like the game's, this file gets CRLF line ends when it is laid out.
include("getmaps.lua")
