"""What lives only in a state: random values, times, one-shots, and the secrets that only a create call gives."""
