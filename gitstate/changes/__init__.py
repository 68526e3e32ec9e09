"""What a plan is made of, as plain data."""
