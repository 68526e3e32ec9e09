given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
key: {vpc: "${{ resources.net.id }}", name: it.internal}
emulators: [ministack]
costs: a hosted zone
reads:
  all: [list_namespaces, {}]
  labels: [list_tags_for_resource, {ResourceARN: "=all.Namespaces[?Name == 'it.internal'] | [0].Arn"}]
exists: all.Namespaces[?Name == 'it.internal']
tags: labels.Tags
steps:
  - set: {description: Services}
    see: {"all.Namespaces[?Name == 'it.internal'].Description": [Services]}
dropped: {"all.Namespaces[?Name == 'it.internal'] | [0].Description || ''": ""}
