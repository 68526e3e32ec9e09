none: CloudFormation has only a group's whole list of targets.
