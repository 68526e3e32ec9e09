"""`gitstate tf`: Terraform and OpenTofu on a throwaway state, rebuilt from git history and live look-ups."""
