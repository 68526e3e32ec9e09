default:
  resources:
    net[blue].vpc:
      key: {tags: {Name: shop-blue}}
      properties: {cidr_block: 10.1.0.0/16, tags: {Release: "1.10", Public: "yes"}}
    net[blue].zone[a].subnet:
      key: {tags: {Name: shop-blue-a}}
      properties: {vpc_id: "<resources.net[blue].vpc.id>", cidr_block: 10.1.0.0/24}
      depends_on: ["net[blue].vpc"]
    alerts:
      key: {name: alerts}
      properties: {display_name: "<resources.net[blue].zone[a].subnet.id>"}
      depends_on: ["net[blue].zone[a].subnet"]
    net[blue].zone[b].subnet:
      key: {tags: {Name: shop-blue-b}}
      properties: {vpc_id: "<resources.net[blue].vpc.id>", cidr_block: 10.1.1.0/24}
      depends_on: ["net[blue].vpc"]
    after_all:
      key: {name: all}
      depends_on: ["net[blue].vpc", "net[blue].zone[a].subnet", "net[blue].zone[b].subnet"]
    after_some:
      key: {name: some}
      properties: {display_name: 10.1.0.0/16}
      depends_on: ["net[blue].vpc", "net[blue].zone[b].subnet"]
  outputs: {unused: "off"}
