"""Each safety rule, once. The native planner and Terraform's both describe their work in these terms, and ask."""
