type: AWS::Events::Connection
