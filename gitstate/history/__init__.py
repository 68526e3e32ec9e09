"""Ranges, files at a commit, the look-back and refs. The only code that talks to git."""
