"""`gitstate render`: runs renderers, and writes their output to the working tree. No other command imports this."""
