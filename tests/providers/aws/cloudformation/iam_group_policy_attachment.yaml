none: CloudFormation has only the group's whole list of ARNs.
