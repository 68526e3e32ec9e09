"""`gitstate tf`: the commands for a Terraform or OpenTofu root module."""
