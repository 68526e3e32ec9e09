"""Reads a root module's outputs for another project, from a state that is rebuilt only as far as they need."""
