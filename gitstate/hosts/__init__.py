"""CI hosts: what their events ask for, and where a job's result goes."""
