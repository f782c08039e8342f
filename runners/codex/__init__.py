"""Agents that run on Codex."""
