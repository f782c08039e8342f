"""An agent's working folder on this machine: its rules, and its git worktrees."""
