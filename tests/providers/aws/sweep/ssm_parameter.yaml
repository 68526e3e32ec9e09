key: {name: /shop/it}
base: {type: String, value: one}
reads:
  it: [get_parameter, {Name: /shop/it, WithDecryption: true}]
  about: [describe_parameters, {ParameterFilters: [{Key: Name, Values: [/shop/it]}]}]
  random: [get_parameter, {Name: random, WithDecryption: true}]
keep: [value_wo_version]
steps:
  - set: {tier: Advanced}
    see: {"about.Parameters[].Tier": [Advanced]}
  - set: {tier: Standard}
    replace: true
    see: {"about.Parameters[].Tier": [Standard]}
  - set: {value: two}
    see: {it.Parameter.Value: two}
  - set: {type: SecureString, key_id: alias/shop}
    see: {it.Parameter.Type: SecureString, it.Parameter.Value: two, "about.Parameters[].KeyId": [alias/shop]}
  - set: {value: null, value_wo: three, value_wo_version: 1}
    see: {it.Parameter.Value: three, "about.Parameters[].KeyId": [alias/shop]}
  - set: {description: It, allowed_pattern: "^[a-z]+$"}
    see: {it.Parameter.Value: three, "about.Parameters[].[Description, AllowedPattern]": [[It, "^[a-z]+$"]]}
dropped:
  it.Parameter.Value: three
  "about.Parameters[].[Description || '', AllowedPattern || '', KeyId]": [["", "", alias/aws/ssm]]
variants:
  - key: {name: random}
    properties: {type: SecureString, generate: {length: 20}}
    see: {"length(random.Parameter.Value)": 20}
costs: a monthly charge for the advanced tier
emulators: [moto, ministack]
