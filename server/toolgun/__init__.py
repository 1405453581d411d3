"""The command line, the shared process, the MCP tools and the links to games."""
