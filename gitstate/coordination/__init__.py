"""What runs tell each other through refs: the lock, the record and the bookmark."""
