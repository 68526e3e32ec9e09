"""The commands that read git alone: no credentials and no network."""

COMMANDS = ()
