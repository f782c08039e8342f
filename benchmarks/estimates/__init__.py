"""Replays the recorded output of real programs through the estimator."""
