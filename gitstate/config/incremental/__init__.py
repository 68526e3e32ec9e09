"""Loads a commit faster, from what its neighbour's load worked out."""
