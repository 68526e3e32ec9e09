given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  front: {type: aws.lb, key: {name: front}, properties: {internal: true, subnets: ["${{ resources.a.id }}", "${{ resources.b.id }}"]}}
  blue: {type: aws.lb_target_group, key: {name: blue}, properties: {target_type: lambda}}
  green: {type: aws.lb_target_group, key: {name: green}, properties: {target_type: lambda}}
  certificate: {type: aws.acm_certificate, key: {tags: {Name: certificate}}, properties: {domain_name: example.com}}
key: {load_balancer_arn: "${{ resources.front.arn }}", port: 443}
listed_as: front:443
base: {protocol: HTTP, default_action: [{type: forward, target_group_arn: "${{ resources.blue.arn }}"}]}
reads:
  front: [describe_load_balancers, {}]
  it: [describe_listeners, {LoadBalancerArn: "=front.LoadBalancers[0].LoadBalancerArn"}]
steps:
  - set:
      protocol: HTTPS
      certificate_arn: "${{ resources.certificate.arn }}"
      ssl_policy: ELBSecurityPolicy-TLS13-1-2-2021-06
      default_action:
        - type: forward
          forward:
            target_group: [{arn: "${{ resources.green.arn }}", weight: 9}, {arn: "${{ resources.blue.arn }}"}]
            stickiness: {enabled: true, duration: 600}
    see:
      "it.Listeners[].[Protocol, SslPolicy, length(Certificates)]": [[HTTPS, ELBSecurityPolicy-TLS13-1-2-2021-06, 1]]
      "it.Listeners[0].DefaultActions[].ForwardConfig.[TargetGroups[].Weight, TargetGroupStickinessConfig.DurationSeconds]": [[[1, 9], 600]]
keep: [certificate_arn]
