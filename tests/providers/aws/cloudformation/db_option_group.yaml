type: AWS::RDS::OptionGroup
accepted:
  never reads option_settings_wo: RDS gives asterisks for a setting that is a password.
