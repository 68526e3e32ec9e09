"""What must change for each declaration of the head."""
