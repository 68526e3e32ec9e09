key: {name: it, scope: REGIONAL}
reads:
  all: [list_ip_sets, {Scope: REGIONAL}]
  it: [get_ip_set, {Name: it, Scope: REGIONAL, Id: "=all.IPSets[?Name == 'it'].Id | [0]"}, wafv2, layer]
  labels: [list_tags_for_resource, {ResourceARN: =it.IPSet.ARN}]
exists: it.IPSet
tags: labels.TagInfoForResource.TagList
base: {ip_address_version: IPV4}
steps:
  - set: {addresses: [192.0.2.7/24, 198.51.100.1/32], description: The office}
    see: {sort(it.IPSet.Addresses): [192.0.2.0/24, 198.51.100.1/32], it.IPSet.Description: The office}
  - set: {ip_address_version: IPV6, addresses: ["2001:0DB8:0000:0000:0000:0000:0000:0000/64"]}
    replace: true
    see: {sort(it.IPSet.Addresses): ["2001:db8::/64"]}
dropped: {it.IPSet.Addresses: []}
