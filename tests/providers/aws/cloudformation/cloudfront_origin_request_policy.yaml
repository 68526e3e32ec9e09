type: AWS::CloudFront::OriginRequestPolicy
