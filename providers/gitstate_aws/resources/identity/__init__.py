"""Roles, users, groups, policies and identity providers."""
