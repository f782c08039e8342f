"""The engine's background tasks: timers, workers, failover and retention."""
