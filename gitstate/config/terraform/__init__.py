"""A Terraform root module as a project: its settings, and as much of its code as can be read without Terraform."""
