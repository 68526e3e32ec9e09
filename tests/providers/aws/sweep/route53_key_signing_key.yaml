given:
  dns: {type: aws.route53_zone, key: {name: shop.example}}
key: {hosted_zone_id: "${{ resources.dns.id }}", name: first}
base: {key_management_service_arn: "arn:aws:kms:us-east-1:123456789012:key/first"}
reads:
  zones: [list_hosted_zones, {}]
  it: [get_dnssec, {HostedZoneId: "=zones.HostedZones[0].Id"}, route53, layer]
exists: it.KeySigningKeys
deletion: force
steps:
  - set: {key_management_service_arn: "arn:aws:kms:us-east-1:123456789012:key/second"}
    replace: true
    see: {"it.KeySigningKeys[].KmsArn": ["arn:aws:kms:us-east-1:123456789012:key/second"]}
  - set: {status: INACTIVE}
    see: {"it.KeySigningKeys[].Status": [INACTIVE]}
dropped: {"it.KeySigningKeys[].Status": [ACTIVE]}
