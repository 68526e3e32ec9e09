type: AWS::Route53Resolver::ResolverQueryLoggingConfigAssociation
