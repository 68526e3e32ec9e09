"""What joins a VPC to others and filters its traffic: endpoints, peering, VPNs, ACLs and its built-in parts."""
