given:
  users: {type: aws.cognito_user_pool, key: {name: users}}
key: {user_pool_id: "${{ resources.users.id }}", name: it}
emulators: [moto, ministack]
deletion: force
base: {generate_secret: true}
reads:
  pools: [list_user_pools, {MaxResults: 60}]
  all: [list_user_pool_clients, {UserPoolId: "=pools.UserPools[?Name == 'users'] | [0].Id"}]
  it: [describe_user_pool_client, {UserPoolId: "=all.UserPoolClients[0].UserPoolId", ClientId: "=all.UserPoolClients[0].ClientId"}]
exists: it.UserPoolClient
steps:
  - set:
      explicit_auth_flows: [ALLOW_USER_SRP_AUTH]
      allowed_oauth_flows_user_pool_client: true
      allowed_oauth_flows: [code]
      allowed_oauth_scopes: [openid, email]
      callback_urls: ["https://shop.example/in"]
      default_redirect_uri: https://shop.example/in
      logout_urls: ["https://shop.example/out"]
      supported_identity_providers: [COGNITO]
      read_attributes: [email]
      write_attributes: [email]
      access_token_validity: 5
      id_token_validity: 6
      refresh_token_validity: 7
      token_validity_units: {access_token: minutes, id_token: minutes}
      auth_session_validity: 4
      refresh_token_rotation: {feature: ENABLED, retry_grace_period_seconds: 0}
      enable_token_revocation: false
      enable_propagate_additional_user_context_data: true
      prevent_user_existence_errors: ENABLED
      analytics_configuration: {application_arn: "arn:aws:mobiletargeting:us-east-1:123456789012:apps/0a1b"}
    see: {"it.UserPoolClient.[AllowedOAuthFlows, IdTokenValidity, TokenValidityUnits.IdToken]": [[code], 6, minutes]}
  - set: {token_validity_units: {access_token: minutes}}
    see: {"it.UserPoolClient.[AllowedOAuthFlows, IdTokenValidity, TokenValidityUnits.IdToken]": [[code], 6, hours]}
dropped:
  "it.UserPoolClient.[AuthSessionValidity, PreventUserExistenceErrors]": [3, LEGACY]
# Neither emulator resets what an update leaves out.
keep: [explicit_auth_flows, allowed_oauth_flows_user_pool_client, allowed_oauth_flows, allowed_oauth_scopes, callback_urls,
  default_redirect_uri, logout_urls, supported_identity_providers, read_attributes, write_attributes,
  access_token_validity, id_token_validity, refresh_token_rotation, analytics_configuration]
apart: [client_secret, generate_secret]
lacks:
  ministack: [refresh_token_rotation]
