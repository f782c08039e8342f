"""Where people are: the chat services, and the HTTP API with its page."""
