type: AWS::Route53::HostedZone
