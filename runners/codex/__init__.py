"""Agents played by Codex."""
