"""The command that writes config for what nobody manages."""

COMMANDS = ()
