type: AWS::Logs::LogGroup
accepted:
  replaces log_group_class: CreateLogGroup's documentation says that it can't be changed.
