key: {name: it}
base:
  authorization_type: API_KEY
  auth_parameters: {api_key: {key: X-Key, value: first-key}}
  auth_parameters_wo_version: 1
emulators: [moto, ministack]
reads:
  it: [describe_connection, {Name: it}]
exists: it.Name
tags: >-
  [contains(it.Description || '', ':owner=shop/default]') && {Key: 'gitstate:owner', Value: 'shop/default'},
  contains(it.Description || '', ':owner=fresh/default]') && {Key: 'gitstate:owner', Value: 'fresh/default'}][?@]
steps:
  - set:
      authorization_type: BASIC
      auth_parameters: {basic: {username: shop, password: second-key}}
      auth_parameters_wo_version: 2
    see: {it.AuthParameters.BasicAuthParameters.Username: shop}
  - set: {description: The carrier}
    see: {"starts_with(it.Description, 'The carrier [')": true}
stubbed: [kms_key_identifier]
keep: [auth_parameters_wo_version]
dropped:
  "starts_with(it.Description, '[gitstate:')": true
