"""`lookup: all`: what the list will hold, and what it may not do to its users."""
