"""Images, and the services that run them."""
