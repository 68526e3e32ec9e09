"""The `${{ }}` language."""
