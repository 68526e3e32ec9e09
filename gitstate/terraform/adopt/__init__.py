"""Taking over from a real state: `tf check` and `discover --from-terraform`."""
