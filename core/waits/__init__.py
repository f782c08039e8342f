"""Waits: their lifecycle, their cards, and a file for each kind."""

# Importing a kind registers it.
from core.waits import check_in, watch

__all__ = ["check_in", "watch"]
