type: AWS::CloudFront::CloudFrontOriginAccessIdentity
