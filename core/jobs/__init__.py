"""Commands that outlive the turn and the service."""
