"""DNS, certificates and distributions."""

TYPES = ()
