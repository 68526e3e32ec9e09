given:
  dns: {type: aws.route53_zone, key: {name: shop.example}}
  signer:
    type: aws.route53_key_signing_key
    key: {hosted_zone_id: "${{ resources.dns.id }}", name: first}
    properties: {key_management_service_arn: "arn:aws:kms:us-east-1:123456789012:key/first"}
key: {hosted_zone_id: "${{ resources.dns.id }}"}
reads:
  zones: [list_hosted_zones, {}]
  it: [get_dnssec, {HostedZoneId: "=zones.HostedZones[0].Id"}, route53, layer]
exists: it.Status.ServeSignature == 'SIGNING'
deletion: force
