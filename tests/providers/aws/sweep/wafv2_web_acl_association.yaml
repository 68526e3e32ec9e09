given:
  first: {type: aws.wafv2_web_acl, key: {name: first, scope: REGIONAL}, properties: {default_action: {allow: {}}, visibility_config: {metric_name: it, cloudwatch_metrics_enabled: true, sampled_requests_enabled: false}}}
  second: {type: aws.wafv2_web_acl, key: {name: second, scope: REGIONAL}, properties: {default_action: {allow: {}}, visibility_config: {metric_name: it, cloudwatch_metrics_enabled: true, sampled_requests_enabled: false}}}
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  front: {type: aws.lb, key: {name: front}, properties: {internal: true, subnets: ["${{ resources.a.id }}", "${{ resources.b.id }}"]}}
key: {resource_arn: "${{ resources.front.arn }}"}
base: {web_acl_arn: "${{ resources.first.arn }}"}
reads:
  front: [describe_load_balancers, {Names: [front]}, elbv2]
  it: [get_web_acl_for_resource, {ResourceArn: "=front.LoadBalancers[0].LoadBalancerArn"}]
exists: it.WebACL
emulators: [ministack]
steps:
  - set: {web_acl_arn: "${{ resources.second.arn }}"}
    see: {it.WebACL.Name: second}
