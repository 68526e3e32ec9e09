"""Load balancers."""

TYPES = ()
