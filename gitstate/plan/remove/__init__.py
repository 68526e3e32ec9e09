"""What becomes of the objects that the head no longer declares."""
