"""What the owner can see and do through HTTP, the command line and MCP, in frozen values.

An operation takes the `Context`, then ids, then at most one `asked` value, and returns a view. The
first line of its docstring is its summary in the API's description.
"""
