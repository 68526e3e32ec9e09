"""One file for each command, with a function of the same name. Its signature and docstring are the `--help` page."""
