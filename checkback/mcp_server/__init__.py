"""The MCP server: Checkback's tools for an agent that runs elsewhere."""
