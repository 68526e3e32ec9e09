key: {name: it}
reads:
  all: [list_response_headers_policies, {Type: custom}]
  it: [get_response_headers_policy_config, {Id: "=all.ResponseHeadersPolicyList.Items[0].ResponseHeadersPolicy.Id"}]
exists: it.ResponseHeadersPolicyConfig
tags: >-
  it.ResponseHeadersPolicyConfig.Comment || '' |
  {"gitstate:owner": ends_with(@, '[gitstate:owner=shop/default]') && 'shop/default'
  || ends_with(@, '[gitstate:owner=fresh/default]') && 'fresh/default' || `null`}
emulators: [ministack]
base:
  security_headers_config: {content_type_options: {override: true}}
steps:
  - set:
      comment: Secure
      security_headers_config:
        strict_transport_security: {access_control_max_age_sec: 600, preload: true, override: true}
        frame_options: {frame_option: DENY, override: false}
      cors_config:
        access_control_allow_credentials: false
        access_control_allow_headers: {items: ["*"]}
        access_control_allow_methods: {items: [HEAD, GET]}
        access_control_allow_origins: {items: [shop.example]}
        origin_override: false
      custom_headers_config: {items: [{header: Cache-Control, value: no-cache, override: true}]}
      remove_headers_config: {items: [{header: Server}]}
      server_timing_headers_config: {enabled: true, sampling_rate: 2.5}
    see:
      "it.ResponseHeadersPolicyConfig.SecurityHeadersConfig.StrictTransportSecurity.Preload || 'no'": true
      it.ResponseHeadersPolicyConfig.CorsConfig.AccessControlAllowMethods.Quantity: 2
      it.ResponseHeadersPolicyConfig.RemoveHeadersConfig.Items: [{Header: Server}]
  - set:
      security_headers_config:
        strict_transport_security: {access_control_max_age_sec: 600, override: true}
    see: {"it.ResponseHeadersPolicyConfig.SecurityHeadersConfig.StrictTransportSecurity.Preload || 'no'": "no"}
dropped:
  "it.ResponseHeadersPolicyConfig | CorsConfig || CustomHeadersConfig.Items || RemoveHeadersConfig.Items || 'none'": none
