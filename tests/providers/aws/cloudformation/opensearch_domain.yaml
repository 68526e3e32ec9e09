type: AWS::OpenSearchService::Domain
names:
  encrypt_at_rest: EncryptionAtRestOptions
  node_to_node_encryption: NodeToNodeEncryptionOptions
  auto_tune_options: null
accepted:
  replaces vpc_options: Only a move into a VPC or out of one does, which AWS can't make in place.
  replaces node_to_node_encryption: Only turning it off does, which AWS refuses.
