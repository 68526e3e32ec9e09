key: {name: it}
reads:
  all: [list_cache_policies, {Type: custom}]
  it: [get_cache_policy_config, {Id: "=all.CachePolicyList.Items[0].CachePolicy.Id"}]
exists: it.CachePolicyConfig
tags: >-
  it.CachePolicyConfig.Comment || '' |
  {"gitstate:owner": ends_with(@, '[gitstate:owner=shop/default]') && 'shop/default'
  || ends_with(@, '[gitstate:owner=fresh/default]') && 'fresh/default' || `null`}
emulators: [ministack]
base:
  parameters_in_cache_key_and_forwarded_to_origin:
    cookies_config: {cookie_behavior: none}
    headers_config: {}
    query_strings_config: {query_string_behavior: none, query_strings: {items: []}}
steps:
  - set:
      comment: By language
      min_ttl: 1
      default_ttl: 60
      max_ttl: 90000
      parameters_in_cache_key_and_forwarded_to_origin:
        enable_accept_encoding_brotli: true
        cookies_config: {cookie_behavior: none}
        headers_config: {header_behavior: whitelist, headers: {items: [Origin, Accept-Language]}}
        query_strings_config: {query_string_behavior: all}
    see:
      it.CachePolicyConfig.[Comment, MinTTL, DefaultTTL, MaxTTL]: ["By language [gitstate:owner=shop/default]", 1, 60, 90000]
      it.CachePolicyConfig.ParametersInCacheKeyAndForwardedToOrigin.HeadersConfig.Headers.Quantity: 2
  - set:
      parameters_in_cache_key_and_forwarded_to_origin:
        cookies_config: {cookie_behavior: none}
        headers_config: {header_behavior: whitelist, headers: {items: [Origin, Accept-Language]}}
        query_strings_config: {query_string_behavior: all}
    see: {it.CachePolicyConfig.ParametersInCacheKeyAndForwardedToOrigin.EnableAcceptEncodingBrotli: false}
dropped:
  it.CachePolicyConfig.[Comment, MinTTL, DefaultTTL, MaxTTL]: ["[gitstate:owner=shop/default]", 0, 86400, 31536000]
