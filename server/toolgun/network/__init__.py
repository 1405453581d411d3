"""MCP over HTTP and the WebSocket console. They exist only while `toolgun serve` runs."""
