key: {name: it.fifo}
reads:
  it: [get_topic_attributes, {TopicArn: "arn:aws:sns:us-east-1:123456789012:it.fifo"}]
  plain: [get_topic_attributes, {TopicArn: "arn:aws:sns:us-east-1:123456789012:plain"}]
stubbed: [signature_version, tracing_config]
steps:
  - set: {display_name: Shop}
    see: {it.Attributes.DisplayName: Shop}
  - set:
      policy:
        Version: "2012-10-17"
        Statement: [{Sid: events, Effect: Allow, Principal: {Service: events.amazonaws.com}, Action: "sns:Publish", Resource: "*"}]
    see: {"it.Attributes.Policy.Statement[].Sid": [events]}
  - set: {delivery_policy: {http: {disableSubscriptionOverrides: true}}}
    see: {it.Attributes.DeliveryPolicy: {http: {disableSubscriptionOverrides: true}}}
  - set: {kms_master_key_id: alias/shop, content_based_deduplication: true}
    see: {"it.Attributes.[KmsMasterKeyId, FifoTopic, ContentBasedDeduplication]": [alias/shop, "true", "true"]}
dropped:
  "it.Attributes.[DisplayName, DeliveryPolicy, KmsMasterKeyId, ContentBasedDeduplication]": ["", "", null, "false"]
  "it.Attributes.Policy.Statement[].Condition": [{StringEquals: {"AWS:SourceOwner": "123456789012"}}]
variants:
  - key: {name: plain}
    properties: {fifo_topic: false}
    see: {"plain.Attributes.[FifoTopic, Owner]": [null, "123456789012"]}
