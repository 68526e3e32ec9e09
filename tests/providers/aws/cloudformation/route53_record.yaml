type: AWS::Route53::RecordSet
names:
  records: ResourceRecords
  alias: AliasTarget
  weighted_routing_policy: Weight
  failover_routing_policy: Failover
  latency_routing_policy: Region
  geolocation_routing_policy: GeoLocation
  multivalue_answer_routing_policy: MultiValueAnswer
