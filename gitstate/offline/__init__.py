"""`diff` and `log`: the planner, run from git alone."""
