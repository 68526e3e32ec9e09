type: AWS::CloudFront::OriginAccessControl
