"""How long a job or a watched run has left, from evidence alone. Nothing here does I/O."""
