none: CloudFormation has only the user's whole list of ARNs.
