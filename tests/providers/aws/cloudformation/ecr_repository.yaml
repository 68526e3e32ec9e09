type: AWS::ECR::Repository
names: {policy: RepositoryPolicyText}
