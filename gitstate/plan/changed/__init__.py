"""`--changed`: a plan for only what config has changed."""
