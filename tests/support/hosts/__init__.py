"""Stand-ins for GitHub and GitLab: their APIs, and runners for the subset of their YAML that ci/ uses."""
