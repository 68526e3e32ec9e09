key: {tags: {Name: it}}
deletion: force
reads:
  keys: [list_keys, {}]
  it: [describe_key, &it {KeyId: "=keys.Keys[-1].KeyId"}]
  rotation: [get_key_rotation_status, *it]
  policy: [get_key_policy, {KeyId: "=keys.Keys[-1].KeyId", PolicyName: default}]
steps:
  - set: {multi_region: true}
    replace: true
    see: {it.KeyMetadata.MultiRegion: true}
  - set:
      description: Data
      is_enabled: false
      enable_key_rotation: true
      rotation_period_in_days: 90
      deletion_window_in_days: 7
      policy:
        Version: "2012-10-17"
        Statement: [{Sid: Own, Effect: Allow, Principal: {AWS: "123456789012"}, Action: "kms:*", Resource: "*"}]
    see:
      "it.KeyMetadata.[Description, KeyState]": [Data, Disabled]
      rotation.KeyRotationEnabled: true
      "policy.Policy.Statement[].Sid": [Own]
dropped:
  "it.KeyMetadata.[Description, KeyState]": ["", Enabled]
  rotation.KeyRotationEnabled: false
  policy.Policy.Id: key-default-1
variants:
  - key: {tags: {Name: signer}}
    properties: {key_usage: SIGN_VERIFY, customer_master_key_spec: ECC_NIST_P256}
    see: {"length(keys.Keys)": 2}
costs: a monthly charge
