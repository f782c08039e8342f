"""What every rule works with: the actor, the locked conversation, the turn queue, views."""
