type: AWS::Route53::KeySigningKey
