type: AWS::SES::EmailIdentity
