"""The tools that agents call, defined once for every runner."""
