key: {name: it}
reads:
  list: [list_origin_access_controls, {}]
steps:
  - set: {description: Signs, origin_access_control_origin_type: lambda, signing_behavior: no-override, signing_protocol: sigv4a}
    see:
      "list.OriginAccessControlList.Items[].[Description, OriginAccessControlOriginType, SigningBehavior, SigningProtocol]":
        [["Signs [gitstate:owner=shop/default]", lambda, no-override, sigv4a]]
dropped:
  "list.OriginAccessControlList.Items[].[Description, OriginAccessControlOriginType, SigningBehavior, SigningProtocol]":
    [["[gitstate:owner=shop/default]", s3, always, sigv4]]
