"""SES: sending and receiving email."""
