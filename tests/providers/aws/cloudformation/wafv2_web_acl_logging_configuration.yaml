type: AWS::WAFv2::LoggingConfiguration
