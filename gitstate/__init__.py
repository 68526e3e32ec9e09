"""Infrastructure as code with no state file: git history is the state."""
