"""Auto Scaling groups, and Application Auto Scaling for other services."""
