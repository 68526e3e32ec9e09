none: CloudFormation can't manage what comes with a VPC.
