"""The hooks that run inside Claude Code and Codex, and installing them."""
