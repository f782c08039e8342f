"""Agents played by Claude Code."""
