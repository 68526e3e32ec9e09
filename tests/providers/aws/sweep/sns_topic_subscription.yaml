key:
  topic_arn: ${{ resources.news.arn }}
  protocol: firehose
  endpoint: arn:aws:firehose:us-east-1:123456789012:deliverystream/it
listed_as: deliverystream/it
base: {subscription_role_arn: "arn:aws:iam::123456789012:role/first"}
given:
  news: {type: aws.sns_topic, key: {name: news}}
reads:
  all: [list_subscriptions_by_topic, {TopicArn: "arn:aws:sns:us-east-1:123456789012:news"}]
  it: [get_subscription_attributes, {SubscriptionArn: "=all.Subscriptions[0].SubscriptionArn"}]
steps:
  - set:
      subscription_role_arn: arn:aws:iam::123456789012:role/second
      raw_message_delivery: true
      filter_policy: {order: {state: [paid]}}
      filter_policy_scope: MessageBody
      redrive_policy: {deadLetterTargetArn: "arn:aws:sqs:us-east-1:123456789012:failed"}
    see:
      it.Attributes.SubscriptionRoleArn: arn:aws:iam::123456789012:role/second
      "it.Attributes.[RawMessageDelivery, FilterPolicy, FilterPolicyScope, RedrivePolicy.deadLetterTargetArn]":
        ["true", {order: {state: [paid]}}, MessageBody, "arn:aws:sqs:us-east-1:123456789012:failed"]
dropped:
  "it.Attributes.[RawMessageDelivery, FilterPolicy, RedrivePolicy || null]": ["false", {}, null]
variants:
  - key: {topic_arn: "${{ resources.news.arn }}", protocol: https, endpoint: "https://hooks.invalid/sns"}
    properties: {basic_auth_username: sns, basic_auth_password: "p@ss/word"}
    see: {"all.Subscriptions[].Endpoint": ["https://sns:p%40ss%2Fword@hooks.invalid/sns"]}
emulators: [moto, ministack]
