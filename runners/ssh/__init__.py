"""Other machines, reached with the system's OpenSSH client."""
