"""Cognito's user pools."""
