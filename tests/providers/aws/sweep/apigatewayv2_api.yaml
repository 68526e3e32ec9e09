key: {tags: {Name: it}}
base: {name: it}
reads:
  all: [get_apis, {}]
  paths: [get_routes, &it {ApiId: "=all.Items[0].ApiId"}]
  targets: [get_integrations, *it]
  guard: [get_authorizer, {<<: *it, AuthorizerId: "=paths.Items[?AuthorizationType == 'JWT'].AuthorizerId | [0]"}]
  served: [get_stages, *it]
steps:
  - set:
      name: shop
      description: It
      disable_execute_api_endpoint: true
      cors_configuration: {allow_origins: ["https://example.com"], allow_headers: [Content-Type], max_age: 60}
      authorizers:
        users: {jwt_configuration: {issuer: "https://example.com", audience: [web, app]}}
        keys: {authorizer_uri: &function "arn:aws:lambda:us-east-1:123456789012:function:api", enable_simple_responses: true}
      routes:
        GET /orders/{id}: {integration_uri: *function, authorizer: users, authorization_scopes: [read]}
        POST /orders: {integration_uri: *function, authorizer: keys, payload_format_version: "2.0"}
        ANY /admin: {integration_uri: *function, authorization_type: AWS_IAM, timeout_milliseconds: 5000}
        $default: {integration_uri: "https://example.com/old"}
      stages:
        $default:
          access_log_settings: {destination_arn: "arn:aws:logs:us-east-1:123456789012:log-group:api:*", format: $context.requestId}
          default_route_settings: {throttling_rate_limit: 50, throttling_burst_limit: 100}
        beta: {auto_deploy: false, stage_variables: {colour_name: blue}}
    see:
      "all.Items[].[Name, Description, DisableExecuteApiEndpoint, CorsConfiguration.MaxAge]": [[shop, It, true, 60]]
      "paths.Items[].[RouteKey, AuthorizationType, AuthorizationScopes || null]":
        - [$default, NONE, null]
        - [ANY /admin, AWS_IAM, null]
        - ["GET /orders/{id}", JWT, [read]]
        - [POST /orders, CUSTOM, null]
      "targets.Items[].[IntegrationType, IntegrationMethod, PayloadFormatVersion, TimeoutInMillis]":
        [[HTTP_PROXY, ANY, "1.0", 30000], [AWS_PROXY, POST, "2.0", 5000], [AWS_PROXY, POST, "2.0", 30000]]
      "guard.[Name, AuthorizerType, JwtConfiguration.Audience]": [users, JWT, [app, web]]
      "served.Items[].[StageName, AutoDeploy, DefaultRouteSettings.ThrottlingRateLimit, StageVariables]":
        [[$default, true, 50, {}], [beta, false, null, {colour_name: blue}]]
dropped:
  "all.Items[].[Description, DisableExecuteApiEndpoint, CorsConfiguration]": [["", false, null]]
  "[paths.Items, targets.Items, served.Items]": [[], [], []]
