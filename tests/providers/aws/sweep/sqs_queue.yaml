given:
  dead: {type: aws.sqs_queue, key: {name: dead.fifo}}
key: {name: it.fifo}
reads:
  it: [get_queue_attributes, {QueueUrl: it.fifo, AttributeNames: [All]}]
  plain: [get_queue_attributes, {QueueUrl: plain, AttributeNames: [All]}]
stubbed: [redrive_allow_policy]
steps:
  - set:
      policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {AWS: 210987654321}, Action: "sqs:SendMessage", Resource: "${{ resources.it.arn }}"}]
    see: {"it.Attributes.Policy.Statement[].[Principal.AWS, Resource]": [["210987654321", "arn:aws:sqs:us-east-1:123456789012:it.fifo"]]}
  - set: {visibility_timeout_seconds: 60, delay_seconds: 5, receive_wait_time_seconds: 20}
    see: {"it.Attributes.[VisibilityTimeout, DelaySeconds, ReceiveMessageWaitTimeSeconds]": ["60", "5", "20"]}
  - set: {message_retention_seconds: 600, max_message_size: 2048}
    see: {"it.Attributes.[MessageRetentionPeriod, MaximumMessageSize]": ["600", "2048"]}
  - set: {redrive_policy: '{"deadLetterTargetArn": "${{ resources.dead.arn }}", "maxReceiveCount": "4"}'}
    see: {it.Attributes.RedrivePolicy: {deadLetterTargetArn: "arn:aws:sqs:us-east-1:123456789012:dead.fifo", maxReceiveCount: 4}}
  - set: {content_based_deduplication: true, deduplication_scope: messageGroup, fifo_throughput_limit: perMessageGroupId}
    see:
      "it.Attributes.[FifoQueue, ContentBasedDeduplication, DeduplicationScope, FifoThroughputLimit]":
        ["true", "true", messageGroup, perMessageGroupId]
  - set: {sqs_managed_sse_enabled: false}
    see: {"it.Attributes.KmsMasterKeyId || it.Attributes.SqsManagedSseEnabled": "false"}
  - set: {sqs_managed_sse_enabled: null, kms_master_key_id: alias/shop, kms_data_key_reuse_period_seconds: 600}
    resets: [sqs_managed_sse_enabled]
    see:
      "it.Attributes.KmsMasterKeyId || it.Attributes.SqsManagedSseEnabled": alias/shop
      it.Attributes.KmsDataKeyReusePeriodSeconds: "600"
dropped:
  "it.Attributes.[VisibilityTimeout, DelaySeconds, ReceiveMessageWaitTimeSeconds]": ["30", "0", "0"]
  "it.Attributes.[MessageRetentionPeriod, MaximumMessageSize]": ["345600", "1048576"]
  "it.Attributes.[Policy, RedrivePolicy, KmsMasterKeyId, SqsManagedSseEnabled]": [null, null, null, "true"]
  "it.Attributes.[ContentBasedDeduplication, DeduplicationScope, FifoThroughputLimit]": ["false", queue, perQueue]
variants:
  - key: {name: plain}
    properties: {fifo_queue: false, content_based_deduplication: false}
    see: {"plain.Attributes.[FifoQueue, VisibilityTimeout]": [null, "30"]}
