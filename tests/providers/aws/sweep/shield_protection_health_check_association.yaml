given:
  dns: {type: aws.route53_zone, key: {name: shop.example}}
  shielded: {type: aws.shield_protection, key: {resource_arn: "${{ resources.dns.arn }}"}, properties: {name: dns}}
  up: {type: aws.route53_health_check, key: {tags: {Name: up}}, properties: {type: CALCULATED, child_health_threshold: 0}}
key: {shield_protection_id: "${{ resources.shielded.id }}", health_check_arn: "${{ resources.up.arn }}"}
reads:
  all: [list_protections, {}]
  it: [describe_protection, {ProtectionId: "=all.Protections[0].Id"}, shield, layer]
exists: it.Protection.HealthCheckIds
