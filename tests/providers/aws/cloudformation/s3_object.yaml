none: CloudFormation doesn't manage a bucket's contents.
