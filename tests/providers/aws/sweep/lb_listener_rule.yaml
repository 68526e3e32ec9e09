given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  front: {type: aws.lb, key: {name: front}, properties: {internal: true, subnets: ["${{ resources.a.id }}", "${{ resources.b.id }}"]}}
  blue: {type: aws.lb_target_group, key: {name: blue}, properties: {target_type: lambda}}
  http:
    type: aws.lb_listener
    key: {load_balancer_arn: "${{ resources.front.arn }}", port: 80}
    properties: {protocol: HTTP, default_action: [{type: fixed-response, fixed_response: {status_code: 404}}]}
key: {listener_arn: "${{ resources.http.arn }}", tags: {Name: it}}
base:
  priority: 10
  condition: [{path_pattern: {values: [/b, /a]}}]
  action: [{type: forward, target_group_arn: "${{ resources.blue.arn }}"}]
reads:
  front: [describe_load_balancers, {}]
  http: [describe_listeners, {LoadBalancerArn: "=front.LoadBalancers[0].LoadBalancerArn"}]
  it: [describe_rules, {ListenerArn: "=http.Listeners[0].ListenerArn"}]
steps:
  - set:
      priority: 20
      condition:
        - host_header: {values: [Shop.example.com]}
        - http_header: {http_header_name: X-Beta, values: ["yes"]}
        - {http_request_method: {values: [GET]}, source_ip: {values: [10.0.0.0/8]}}
        - query_string: [{key: v, value: 2}]
      action: [{type: redirect, redirect: {host: example.com, path: "/#{path}", status_code: HTTP_302}}]
    see:
      "it.Rules[0].[Priority, Actions[0].RedirectConfig.Host]": ["20", example.com]
      "it.Rules[0].Conditions[].Field": [host-header, http-header, http-request-method, query-string, source-ip]
      "it.Rules[0].Conditions[].QueryStringConfig.Values[]": [{Key: v, Value: "2"}]
