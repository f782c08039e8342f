"""Durable jobs: commands that outlive the service, and what is kept of them."""
