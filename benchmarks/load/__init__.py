"""What many jobs and watches cost, and whether the healthy ones stay on time."""
