type: AWS::CloudFront::ResponseHeadersPolicy
