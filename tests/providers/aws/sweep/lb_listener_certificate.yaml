given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  front: {type: aws.lb, key: {name: front}, properties: {internal: true, subnets: ["${{ resources.a.id }}", "${{ resources.b.id }}"]}}
  shop: {type: aws.acm_certificate, key: {tags: {Name: shop}}, properties: {domain_name: shop.example.com}}
  blog: {type: aws.acm_certificate, key: {tags: {Name: blog}}, properties: {domain_name: blog.example.com}}
  https:
    type: aws.lb_listener
    key: {load_balancer_arn: "${{ resources.front.arn }}", port: 443}
    properties:
      protocol: HTTPS
      certificate_arn: "${{ resources.shop.arn }}"
      default_action: [{type: fixed-response, fixed_response: {content_type: text/plain, status_code: 404}}]
key: {listener_arn: "${{ resources.https.arn }}", certificate_arn: "${{ resources.blog.arn }}"}
reads:
  front: [describe_load_balancers, {}]
  https: [describe_listeners, {LoadBalancerArn: "=front.LoadBalancers[0].LoadBalancerArn"}]
  it: [describe_listener_certificates, {ListenerArn: "=https.Listeners[0].ListenerArn"}]
exists: it.Certificates[?!IsDefault]
