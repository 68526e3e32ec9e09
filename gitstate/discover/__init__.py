"""Config for the objects that nobody manages."""
