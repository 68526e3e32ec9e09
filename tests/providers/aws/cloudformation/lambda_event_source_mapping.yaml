type: AWS::Lambda::EventSourceMapping
names: {stream_arn: EventSourceArn}
