given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  logs: {type: aws.cloudwatch_log_group, key: {name: /shop/dns}}
  queries: {type: aws.route53_resolver_query_log_config, key: {name: queries}, properties: {destination_arn: "${{ resources.logs.arn }}"}}
key: {resolver_query_log_config_id: "${{ resources.queries.id }}", resource_id: "${{ resources.net.id }}"}
reads:
  all: [list_resolver_query_log_config_associations, {}, route53resolver, layer]
exists: all.ResolverQueryLogConfigAssociations
