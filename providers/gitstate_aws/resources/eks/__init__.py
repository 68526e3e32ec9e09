"""EKS: clusters, their nodes and add-ons, and who may use them."""
