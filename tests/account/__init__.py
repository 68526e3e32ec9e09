"""The sweep on a real scratch account: `make sweep-account`. docs/aws-tests.md describes it."""
