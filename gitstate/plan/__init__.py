"""Observe, diff, ownership, guards and order, ending in a Plan. Nothing here writes."""
