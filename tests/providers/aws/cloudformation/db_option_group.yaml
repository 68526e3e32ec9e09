type: AWS::RDS::OptionGroup
