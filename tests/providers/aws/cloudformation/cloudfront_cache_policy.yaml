type: AWS::CloudFront::CachePolicy
