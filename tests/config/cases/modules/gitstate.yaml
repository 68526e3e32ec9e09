version: 1
project: shop
modules:
  net:
    source: ./network
    for_each: {blue: 10.1.0.0/16}
    inputs: {name: "${{ each.key }}", range: "${{ each.value }}", zones: [a, b], release: 1.10, public: "yes"}
  unused:
    source: ./network
    when: false
resources:
  alerts:
    type: aws.sns_topic
    key: {name: alerts}
    properties: {display_name: "${{ modules.net.blue.subnet_ids.a }}"}
  after_all:
    type: aws.sns_topic
    key: {name: all}
    depends_on: [net, unused]
  after_some:
    type: aws.sns_topic
    key: {name: some}
    properties: {display_name: "${{ modules.net.blue.range }}"}
    depends_on: ["net[blue].zone[b].subnet"]
outputs:
  unused: ${{ modules.unused.range | default('off') }}
