"""`gitstate tf assess`: what a run would refuse, from the files alone."""
