"""Parameters, secrets and keys."""
