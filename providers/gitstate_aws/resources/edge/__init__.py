"""DNS, certificates and distributions."""
