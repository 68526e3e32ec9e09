key: {name: it}
reads:
  all: [list_origin_request_policies, {Type: custom}]
  it: [get_origin_request_policy_config, {Id: "=all.OriginRequestPolicyList.Items[0].OriginRequestPolicy.Id"}]
exists: it.OriginRequestPolicyConfig
tags: >-
  it.OriginRequestPolicyConfig.Comment || '' |
  {"gitstate:owner": ends_with(@, '[gitstate:owner=shop/default]') && 'shop/default'
  || ends_with(@, '[gitstate:owner=fresh/default]') && 'fresh/default' || `null`}
emulators: [ministack]
base:
  cookies_config: {cookie_behavior: none}
  headers_config: {header_behavior: whitelist, headers: {items: [Origin]}}
  query_strings_config: {query_string_behavior: none}
steps:
  - set:
      comment: To the app
      cookies_config: {cookie_behavior: whitelist, cookies: {items: [session]}}
      headers_config: {header_behavior: allViewer}
      query_strings_config: {query_string_behavior: all}
    see:
      it.OriginRequestPolicyConfig.CookiesConfig.Cookies.Items: [session]
      "it.OriginRequestPolicyConfig.HeadersConfig.[HeaderBehavior, Headers.Items]": [allViewer, null]
dropped: {it.OriginRequestPolicyConfig.Comment: "[gitstate:owner=shop/default]"}
