"""What does the work: agents, the job supervisor and probes."""
