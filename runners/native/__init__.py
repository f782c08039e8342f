"""What the runners for Claude Code and Codex share."""
