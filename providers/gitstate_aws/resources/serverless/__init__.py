"""Functions, and what calls them."""
