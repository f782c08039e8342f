"""Waits: check-ins, their cards, backups, limits, watches and stopping."""
