"""Queues, topics and events."""
