given:
  first: {type: aws.kms_key, key: {tags: {Name: first}}}
  second: {type: aws.kms_key, key: {tags: {Name: second}}, properties: {description: Second}}
key: {name: alias/it}
base: {target_key_id: "${{ resources.first.id }}"}
reads:
  it: [describe_key, {KeyId: alias/it}]
steps:
  - set: {target_key_id: "${{ resources.second.arn }}"}
    see: {it.KeyMetadata.Description: Second}
emulators: [moto, ministack]
