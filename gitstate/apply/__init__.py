"""The parallel executor, locks and rollback. The only code that changes objects."""
