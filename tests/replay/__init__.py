"""Feeds replies that we did not write to every AWS type's reads: recorded ones, and ones made from the models."""
