type: AWS::Lambda::EventInvokeConfig
