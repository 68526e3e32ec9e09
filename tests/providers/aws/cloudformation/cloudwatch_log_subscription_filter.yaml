type: AWS::Logs::SubscriptionFilter
