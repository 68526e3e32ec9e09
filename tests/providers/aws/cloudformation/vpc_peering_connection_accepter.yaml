none: CloudFormation accepts from the requester's stack, with a role in the other account.
