"""What the rules ask of bridges, runners, job hosts and probes."""
