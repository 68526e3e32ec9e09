key: {name: shop/it}
reads:
  it: [describe_secret, &it {SecretId: shop/it}]
  value: [get_secret_value, *it]
  policy: [get_resource_policy, *it]
  random: [get_secret_value, {SecretId: random}]
keep: [secret_string_wo_version, description]
steps:
  - set: {secret_string: first value}
    see: {value.SecretString: first value}
  - set: {secret_string: null, secret_string_wo: second value, secret_string_wo_version: 1}
    see: {value.SecretString: second value}
  - set: {description: It, kms_key_id: alias/shop}
    see: {"it.[Description, KmsKeyId]": [It, alias/shop], value.SecretString: second value}
  - set:
      policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {AWS: "210987654321"}, Action: "secretsmanager:GetSecretValue", Resource: "*"}]
    see: {"policy.ResourcePolicy.Statement[].Principal.AWS": ["210987654321"]}
dropped:
  "it.KmsKeyId || ''": ""
  policy.ResourcePolicy: null
  value.SecretString: second value
variants:
  - key: {name: random}
    properties: {generate: {}}
    see: {"length(random.SecretString)": 32}
costs: a monthly charge
