given:
  logs: {type: aws.cloudwatch_log_group, key: {name: /shop/it}}
key: {log_group_name: "${{ resources.logs.name }}", name: it}
deletion: force
discovered: false
emulators: [moto, ministack]
reads:
  it: [describe_log_streams, {logGroupName: /shop/it}]
exists: it.logStreams
