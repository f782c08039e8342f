"""Reminders and scheduled work."""
