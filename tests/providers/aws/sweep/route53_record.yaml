given:
  zone: {type: aws.route53_zone, key: {name: shop.example}}
key: {zone_id: "${{ resources.zone.id }}", name: "*.Shop.example.", type: A, set_identifier: blue}
listed_as: "*.shop.example"
base: {records: [192.0.2.1], weighted_routing_policy: {weight: 0}}
reads:
  zones: [list_hosted_zones, {}]
  all: [list_resource_record_sets, {HostedZoneId: "=zones.HostedZones[?Name == 'shop.example.'] | [0].Id"}]
steps:
  - set: {records: [192.0.2.3, 192.0.2.2], ttl: 60, health_check_id: check-1, weighted_routing_policy: {weight: 9}}
    see:
      "all.ResourceRecordSets[?Type == 'A'].[TTL, Weight, HealthCheckId, ResourceRecords[].Value]":
        [[60, 9, check-1, [192.0.2.3, 192.0.2.2]]]
keep: [records, weighted_routing_policy]
dropped:
  "all.ResourceRecordSets[?Type == 'A'].[TTL, Weight, HealthCheckId]": [[300, 9, null]]
variants:
  - key: {zone_id: "${{ resources.zone.id }}", name: cdn.shop.example, type: AAAA, set_identifier: main}
    properties:
      alias: {name: D1.cloudfront.net., zone_id: Z2FDTNDATAQYW2}
      failover_routing_policy: {type: PRIMARY}
    see:
      "all.ResourceRecordSets[?Failover == 'PRIMARY'].AliasTarget":
        [{DNSName: d1.cloudfront.net, HostedZoneId: Z2FDTNDATAQYW2, EvaluateTargetHealth: false}]
  - key: {zone_id: "${{ resources.zone.id }}", name: near.shop.example, type: A, set_identifier: europe}
    properties: {records: [192.0.2.4], latency_routing_policy: {region: eu-west-1}}
    see: {"all.ResourceRecordSets[].Region": [eu-west-1]}
  - key: {zone_id: "${{ resources.zone.id }}", name: local.shop.example, type: A, set_identifier: rest}
    properties: {records: [192.0.2.5], geolocation_routing_policy: {country: "*"}}
    see: {"all.ResourceRecordSets[].GeoLocation": [{CountryCode: "*"}]}
  - key: {zone_id: "${{ resources.zone.id }}", name: many.shop.example, type: A, set_identifier: one}
    properties: {records: [192.0.2.6], multivalue_answer_routing_policy: true}
    see: {"all.ResourceRecordSets[].MultiValueAnswer": [true]}
exclusive: [alias, failover_routing_policy, latency_routing_policy, geolocation_routing_policy, multivalue_answer_routing_policy]
