type: AWS::SNS::Topic
names: {policy: null, delivery_policy: null}
