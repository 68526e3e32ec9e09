"""One module for each resource type, and one for each large structure that a type has."""
