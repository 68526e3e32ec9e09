type: AWS::SES::ConfigurationSet
