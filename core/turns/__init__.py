"""Turns: from the queue, through a runner, to the reply."""
