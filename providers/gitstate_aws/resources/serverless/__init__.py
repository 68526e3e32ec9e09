"""Functions, and what calls them."""

TYPES = ()
