given:
  bucket: {type: aws.s3_bucket, key: {name: shop-it-123456789012}}
  queue: {type: aws.sqs_queue, key: {name: shop-it}, deletion: force}
  topic: {type: aws.sns_topic, key: {name: shop-it}}
key: {bucket: "${{ resources.bucket.id }}"}
emulators: [moto, ministack]
base:
  queue: [{queue_arn: "${{ resources.queue.arn }}", events: ["s3:ObjectCreated:*"], filter_prefix: in/, filter_suffix: .jpg}]
reads:
  it: [get_bucket_notification_configuration, {Bucket: shop-it-123456789012}]
exists: it.QueueConfigurations
steps:
  - set:
      queue: [{queue_arn: "${{ resources.queue.arn }}", events: ["s3:ObjectCreated:*"], filter_prefix: in/}]
      eventbridge: true
    see: {"it.QueueConfigurations[].Filter.Key.FilterRules[].Value": [in/], it.EventBridgeConfiguration: {}}
  - set:
      topic: [{topic_arn: "${{ resources.topic.arn }}", events: ["s3:ObjectRemoved:*"], id: gone}]
      lambda_function:
        - {lambda_function_arn: "arn:aws:lambda:us-east-1:123456789012:function:shop", events: ["s3:ObjectTagging:*"]}
    see: {"it.TopicConfigurations[].Id": [gone], "length(it.LambdaFunctionConfigurations)": 1, it.EventBridgeConfiguration: {}}
dropped:
  "it.[TopicConfigurations, LambdaFunctionConfigurations, EventBridgeConfiguration]": [null, null, null]
lacks:
  ministack: [lambda_function, Lambda]
  moto: [eventbridge, EventBridge]
