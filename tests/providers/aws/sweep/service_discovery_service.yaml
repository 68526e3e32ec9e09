given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  names: {type: aws.service_discovery_private_dns_namespace, key: {vpc: "${{ resources.net.id }}", name: shop.internal}}
key: {namespace_id: "${{ resources.names.id }}", name: it}
emulators: [ministack]
base: {dns_config: {dns_records: [{type: A, ttl: 10}]}}
reads:
  all: [list_services, {}]
  it: [get_service, {Id: "=all.Services[?Name == 'it'] | [0].Id"}]
  labels: [list_tags_for_resource, {ResourceARN: =it.Service.Arn}]
exists: it.Service
tags: labels.Tags
steps:
  - set: {dns_config: {dns_records: [{type: SRV, ttl: 10}]}, health_check_custom_config: {failure_threshold: 3}}
    replace: true
    see: {it.Service.HealthCheckCustomConfig.FailureThreshold: 1}
  - set: {description: Orders, dns_config: {dns_records: [{type: SRV, ttl: 60}]}}
    see: {"it.Service.[Description, DnsConfig.DnsRecords[0].TTL]": [Orders, 60]}
dropped: {"it.Service.Description || ''": ""}
keep: [dns_config]
apart: [health_check_config]
