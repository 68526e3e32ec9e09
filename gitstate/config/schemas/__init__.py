"""What config may contain, and the checks of it."""
