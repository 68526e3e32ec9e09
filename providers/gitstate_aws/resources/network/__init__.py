"""VPCs, and what routes and filters their traffic."""
