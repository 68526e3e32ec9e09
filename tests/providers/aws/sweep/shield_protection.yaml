given:
  dns: {type: aws.route53_zone, key: {name: shop.example}}
key: {resource_arn: "${{ resources.dns.arn }}"}
base: {name: first}
reads:
  all: [list_protections, {}]
  labels: [list_tags_for_resource, {ResourceARN: "=all.Protections[0].ProtectionArn"}]
exists: all.Protections
tags: labels.Tags
steps:
  - set: {name: second}
    replace: true
    see: {"all.Protections[].Name": [second]}
costs: a yearly subscription
