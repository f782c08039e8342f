"""Agents that run on a model vendor's API."""
