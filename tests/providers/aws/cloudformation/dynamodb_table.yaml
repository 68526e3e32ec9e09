type: AWS::DynamoDB::Table
names:
  hash_key: KeySchema
  range_key: KeySchema
  attributes: AttributeDefinitions
  read_capacity: ProvisionedThroughput.ReadCapacityUnits
  write_capacity: ProvisionedThroughput.WriteCapacityUnits
  global_secondary_index: GlobalSecondaryIndexes
  local_secondary_index: LocalSecondaryIndexes
  stream_enabled: StreamSpecification
  ttl: TimeToLiveSpecification
  point_in_time_recovery: PointInTimeRecoverySpecification
  server_side_encryption: SSESpecification
accepted:
  replaces attributes: Only for a new type of an attribute that the table or a local index is keyed by.
  replaces local_secondary_index: UpdateTable has no member for them.
  lacks iam:CreateServiceLinkedRole: The role is for streaming to Kinesis, which the type doesn't offer.
