"""Agents that run on Claude Code."""
