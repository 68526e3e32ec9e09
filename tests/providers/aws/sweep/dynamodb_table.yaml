key: {name: shop-it}
base: {hash_key: id, attributes: {id: S}}
reads:
  it: [describe_table, &it {TableName: shop-it}]
  ttl: [describe_time_to_live, *it]
  backups: [describe_continuous_backups, *it]
stubbed: [table_class, server_side_encryption]
steps:
  - set: {attributes: {id: "N"}}
    replace: true
    see: {"it.Table.AttributeDefinitions[?AttributeName == 'id'].AttributeType": ["N"]}
  - set: {hash_key: pk, range_key: sk, attributes: {pk: S, sk: S}}
    replace: true
    see: {"it.Table.KeySchema[].AttributeName": [pk, sk], "it.Table.AttributeDefinitions[?AttributeName == 'id'].AttributeType": []}
  - set:
      attributes: {pk: S, sk: S, at: "N"}
      local_secondary_index: [{name: by-time, range_key: at, projection_type: KEYS_ONLY}]
    replace: true
    see: {"it.Table.LocalSecondaryIndexes[].KeySchema[].AttributeName": [pk, at]}
  - set:
      global_secondary_index: [{name: second, hash_key: at}, {name: first, hash_key: sk}]
    see:
      &indexes "sort_by(it.Table.GlobalSecondaryIndexes, &IndexName)[].[IndexName, Projection.ProjectionType]":
        [[first, ALL], [second, ALL]]
  - set:
      attributes: {pk: S, sk: S, at: "N", who: S}
      global_secondary_index:
        - {name: first, hash_key: sk, projection_type: INCLUDE, non_key_attributes: [b, a]}
        - {name: third, hash_key: who}
    see: {*indexes : [[first, INCLUDE], [third, ALL]]}
  - set:
      attributes: {pk: S, sk: S, at: "N"}
      billing_mode: PROVISIONED
      read_capacity: 2
      write_capacity: 3
      global_secondary_index:
        - {name: first, hash_key: sk, projection_type: INCLUDE, non_key_attributes: [a, b], read_capacity: 4, write_capacity: 5}
    see:
      *indexes : [[first, INCLUDE]]
      &capacity "it.Table.ProvisionedThroughput.[ReadCapacityUnits, WriteCapacityUnits]": [2, 3]
      "it.Table.GlobalSecondaryIndexes[].ProvisionedThroughput.WriteCapacityUnits": [5]
  - set: {read_capacity: 6}
    see: {*capacity : [6, 3]}
  - set: {stream_enabled: true, stream_view_type: KEYS_ONLY}
    see: {it.Table.StreamSpecification.StreamViewType: KEYS_ONLY}
  - set: {ttl: {attribute_name: expires}, point_in_time_recovery: true, deletion_protection_enabled: true}
    see:
      ttl.TimeToLiveDescription: {TimeToLiveStatus: ENABLED, AttributeName: expires}
      backups.ContinuousBackupsDescription.PointInTimeRecoveryDescription.PointInTimeRecoveryStatus: ENABLED
      it.Table.DeletionProtectionEnabled: true
dropped:
  "it.Table.[GlobalSecondaryIndexes[0], StreamSpecification.StreamEnabled || `false`]": [null, false]
  it.Table.DeletionProtectionEnabled: false
  ttl.TimeToLiveDescription.TimeToLiveStatus: DISABLED
  backups.ContinuousBackupsDescription.PointInTimeRecoveryDescription.PointInTimeRecoveryStatus: DISABLED
costs: an hourly charge for provisioned capacity
emulators: [moto, ministack]
