"""Waits: their lifecycle, their cards, and a file for each kind."""

# Importing a kind registers it.
from core.waits import callback, check_in, heartbeat, watch

__all__ = ["callback", "check_in", "heartbeat", "watch"]
