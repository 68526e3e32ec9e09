"""Real objects, and the only way to a provider's API."""
