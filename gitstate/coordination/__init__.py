"""What runs tell each other through refs: the lock and the bookmark."""
