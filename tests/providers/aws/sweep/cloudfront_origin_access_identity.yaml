key: {comment: it}
reads:
  all: [list_cloud_front_origin_access_identities, {}, cloudfront, layer]
exists: all.CloudFrontOriginAccessIdentityList.Items
tags: >-
  all.*.Items[] | [0].Comment || '' |
  {"gitstate:owner": ends_with(@, '[gitstate:owner=shop/default]') && 'shop/default'
  || ends_with(@, '[gitstate:owner=fresh/default]') && 'fresh/default' || `null`}
