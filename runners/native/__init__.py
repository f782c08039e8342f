"""What the runners for Claude Code, Codex and ACP agents share."""
