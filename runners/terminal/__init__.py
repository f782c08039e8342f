"""Reaching an agent that runs in somebody's own terminal."""
