"""Checkback against APScheduler, DBOS and plain sqlite3: `python -m benchmarks.speed`."""
