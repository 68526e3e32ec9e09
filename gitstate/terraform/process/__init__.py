"""Running the Terraform program in a private copy of the code."""
