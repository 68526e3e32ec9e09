type: AWS::SES::ConfigurationSetEventDestination
