given:
  first: {type: aws.cloudwatch_log_group, key: {name: /shop/first}}
  second: {type: aws.cloudwatch_log_group, key: {name: /shop/second}}
key: {name: it}
base: {destination_arn: "${{ resources.first.arn }}"}
reads:
  all: [list_resolver_query_log_configs, {}, route53resolver, layer]
  labels: [list_tags_for_resource, {ResourceArn: "=all.ResolverQueryLogConfigs[?Name == 'it'] | [0].Arn"}, route53resolver, layer]
exists: all.ResolverQueryLogConfigs[?Name == 'it']
tags: labels.Tags
steps:
  - set: {destination_arn: "${{ resources.second.arn }}"}
    replace: true
    see: {"all.ResolverQueryLogConfigs[?Name == 'it'].contains(DestinationArn, 'second')": [true]}
