"""The commands that compare the real objects with history, outside any range."""

COMMANDS = ()
