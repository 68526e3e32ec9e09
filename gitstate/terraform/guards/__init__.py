"""The refusals that only Terraform code needs. The rest are in `gitstate.safety`."""
