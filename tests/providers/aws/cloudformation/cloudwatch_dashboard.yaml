type: AWS::CloudWatch::Dashboard
