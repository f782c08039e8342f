"""What people say, command and press, turned into changes."""
