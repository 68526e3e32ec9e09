none: CloudFormation can't make a rule set the active one.
