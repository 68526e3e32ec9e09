"""The `render` section, and whether its targets are up to date. Nothing here runs a renderer."""
