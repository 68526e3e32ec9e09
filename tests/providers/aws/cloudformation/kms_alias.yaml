type: AWS::KMS::Alias
