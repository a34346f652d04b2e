"""The HTTP API behind the page, an OpenAI-compatible API, and MCP."""
