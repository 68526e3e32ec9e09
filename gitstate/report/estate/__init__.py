"""The result of `--all`: as it happens, and as text, JSON and Markdown."""
