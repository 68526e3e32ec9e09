type: AWS::S3::BucketPolicy
names: {policy: PolicyDocument}
