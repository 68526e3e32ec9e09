type: AWS::Route53::DNSSEC
