key: {name: it}
base: {address_family: IPv6, max_entries: 2}
reads:
  all: [describe_managed_prefix_lists, {Filters: [{Name: prefix-list-name, Values: [it]}]}, ec2, layer]
  ranges: [get_managed_prefix_list_entries, {PrefixListId: "=all.PrefixLists[?State != 'delete-complete'] | [0].PrefixListId"}]
exists: all.PrefixLists[?State != 'delete-complete']
tags: all.PrefixLists[?State != 'delete-complete'] | [0].Tags
steps:
  - set: {address_family: IPv4}
    replace: true
    see: {"all.PrefixLists[?State != 'delete-complete'].AddressFamily": [IPv4]}
  - set: {entry: [{cidr: 192.0.2.7/24, description: Leeds}, {cidr: 10.0.0.0/8}]}
    see: {"contains(ranges.Entries[].Cidr, '192.0.2.0/24')": true}
  - set: {entry: [{cidr: 192.0.2.0/24}, {cidr: 198.51.100.0/24}, {cidr: 203.0.113.0/24}], max_entries: 3}
    see:
      "ranges.Entries[?Cidr != '192.0.2.0/24'].Cidr": [198.51.100.0/24, 203.0.113.0/24]
      "ranges.Entries[?Cidr == '192.0.2.0/24'] | [-1].Description": null
      "all.PrefixLists[?State != 'delete-complete'].MaxEntries": [3]
dropped:
  "ranges.Entries": []
