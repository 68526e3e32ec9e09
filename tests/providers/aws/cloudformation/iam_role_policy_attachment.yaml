none: CloudFormation has only the role's whole list of ARNs.
