"""Root modules that others wrote, through their whole life under `gitstate tf`, with plain OpenTofu as the oracle."""
