"""From code, history and real objects to a throwaway state."""
