"""One environment of one project: its config at the head and in history, and the other projects around it."""
