type: AWS::EKS::Addon
accepted:
  reads pod_identity_association: DescribeAddon lists them, and DescribePodIdentityAssociation gives each.
