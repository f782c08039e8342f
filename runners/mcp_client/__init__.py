"""The MCP servers of agents.toml. Checkback is their client, for every back end."""
