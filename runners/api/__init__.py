"""Agents played by a model vendor's API."""
