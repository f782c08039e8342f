"""Delivery: every post, edit and deletion reaches its platform from here."""
