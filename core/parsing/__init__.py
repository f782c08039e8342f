"""Reading what people and agents write, with no model."""
