"""Probes: one look at a URL, a CI run, a command, a file or a process, with no model."""
