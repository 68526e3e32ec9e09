none: CloudFormation can't set an account's password policy.
