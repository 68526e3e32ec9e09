"""What refuses a plan."""
