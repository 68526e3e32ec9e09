type: AWS::Logs::LogStream
