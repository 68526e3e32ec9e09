type: AWS::Route53Resolver::ResolverQueryLoggingConfig
