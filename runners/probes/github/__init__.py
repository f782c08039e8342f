"""Watches on GitHub Actions runs and on pull requests, through the REST API."""
