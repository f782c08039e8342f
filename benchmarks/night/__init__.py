"""What a night of looking at a busy log costs."""
