"""From old and new declarations to the real objects that their keys find."""
