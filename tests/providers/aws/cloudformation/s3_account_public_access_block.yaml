none: CloudFormation has no type for an account's blocks on public access.
