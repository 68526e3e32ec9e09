key: {tags: {Name: it}}
base:
  enabled: true
  origin: [&files {origin_id: files, domain_name: shop.s3.us-east-1.amazonaws.com}]
  default_cache_behavior: {target_origin_id: files, cache_policy_id: 658327ea-f89d-4fab-a63d-7e88639e58f6}
  viewer_certificate: {cloudfront_default_certificate: true}
  restrictions: {geo_restriction: {restriction_type: none}}
reads:
  list: [list_distributions, {}]
  it: [get_distribution_config, {Id: "=list.DistributionList.Items[0].Id"}]
steps:
  - set:
      enabled: false
      comment: The shop
      default_root_object: index.html
      http_version: http2and3
      is_ipv6_enabled: true
      price_class: PriceClass_100
      web_acl_id: arn:aws:wafv2:us-east-1:123456789012:global/webacl/shop/1
      origin:
        - *files
        - origin_id: app
          domain_name: App.shop.example
          origin_path: /v1
          custom_origin_config: {origin_protocol_policy: https-only, http_port: 80, https_port: 8443}
      origin_custom_headers: {app: {X-From: cdn}}
      origin_group:
        - {origin_id: both, failover_criteria: {status_codes: [503, 500]}, member: [{origin_id: files}, {origin_id: app}]}
      default_cache_behavior:
        target_origin_id: files
        viewer_protocol_policy: https-only
        forwarded_values: {query_string: true, headers: [Origin], cookies: {forward: none}}
        default_ttl: 60
        function_association: [{event_type: viewer-request, function_arn: "arn:aws:cloudfront::123456789012:function/f"}]
      ordered_cache_behavior:
        - path_pattern: /api/*
          target_origin_id: app
          allowed_methods: [GET, HEAD, OPTIONS, PUT, POST, PATCH, DELETE]
          cache_policy_id: 4135ea2d-6df8-44a3-9df3-4b5a84be39ad
        - {path_pattern: /a*, target_origin_id: both, compress: true, cache_policy_id: 658327ea-f89d-4fab-a63d-7e88639e58f6}
      custom_error_response: [{error_code: 404, response_code: 200, response_page_path: /index.html}, {error_code: 403}]
      restrictions: {geo_restriction: {restriction_type: whitelist, locations: [fr, DE]}}
      logging_config: {bucket: logs.s3.amazonaws.com, prefix: cdn/}
    see:
      it.DistributionConfig.[Enabled, Comment, DefaultRootObject, HttpVersion, IsIPV6Enabled, PriceClass]:
        [false, The shop, index.html, http2and3, true, PriceClass_100]
      it.DistributionConfig.WebACLId: arn:aws:wafv2:us-east-1:123456789012:global/webacl/shop/1
      it.DistributionConfig.Origins.Items[].[DomainName, OriginPath, CustomOriginConfig.HTTPSPort]:
        [[shop.s3.us-east-1.amazonaws.com, "", null], [app.shop.example, /v1, 8443]]
      it.DistributionConfig.Origins.Items[].CustomHeaders.Items[]: [{HeaderName: X-From, HeaderValue: cdn}]
      it.DistributionConfig.OriginGroups.Items[].Members.Items[].OriginId: [files, app]
      it.DistributionConfig.DefaultCacheBehavior.[ViewerProtocolPolicy, DefaultTTL, ForwardedValues.Headers.Items]:
        [https-only, 60, [Origin]]
      it.DistributionConfig.CacheBehaviors.Items[].[PathPattern, AllowedMethods.Quantity]: [[/api/*, 7], [/a*, 2]]
      it.DistributionConfig.CustomErrorResponses.Items[].[ErrorCode, ResponseCode]: [[404, "200"], [403, ""]]
      it.DistributionConfig.Restrictions.GeoRestriction.Items: [FR, DE]
      it.DistributionConfig.Logging: {Enabled: true, IncludeCookies: false, Bucket: logs.s3.amazonaws.com, Prefix: cdn/}
dropped:
  it.DistributionConfig.Origins.Items[].CustomHeaders.Items[]: []
  it.DistributionConfig.[Comment, DefaultRootObject, HttpVersion, IsIPV6Enabled, PriceClass, WebACLId, Logging.Enabled]:
    ["", "", http2, false, PriceClass_All, "", false]
  it.DistributionConfig.[OriginGroups, CacheBehaviors, CustomErrorResponses, Restrictions.GeoRestriction][].Quantity:
    [0, 0, 0, 0]
apart: [aliases, viewer_certificate]
emulators: [moto, ministack]
