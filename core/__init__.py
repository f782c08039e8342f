"""The rules: check-ins, turns, schedules, commands and the outbox."""
