given:
  bucket: {type: aws.s3_bucket, key: {name: shop-it-123456789012}, properties: {object_ownership: ObjectWriter}}
key: {bucket: "${{ resources.bucket.id }}", key: "docs/é & more+.txt"}
emulators: [moto, ministack]
base: {content: "naïve\n"}
discovered: false
reads:
  it: [head_object, &it {Bucket: shop-it-123456789012, Key: "docs/é & more+.txt"}]
  labels: [get_object_tagging, *it]
  acl: [get_object_acl, *it]
  image: [head_object, {Bucket: shop-it-123456789012, Key: dot.png}]
exists: it.ETag
tags: labels.TagSet
keep: [server_side_encryption, kms_key_id]
exclusive: [content_base64]
steps:
  - set: {acl: authenticated-read}
    see: {"length(acl.Grants)": 2}
  - set:
      content: other
      content_type: text/plain; charset=utf-8
      cache_control: max-age=60
      content_disposition: inline
      content_encoding: identity
      content_language: fr
      website_redirect: /new
      metadata: {Edition: "2"}
      storage_class: STANDARD_IA
    see:
      "it.[ContentLength, CacheControl, StorageClass, WebsiteRedirectLocation]": [5, max-age=60, STANDARD_IA, /new]
      it.Metadata: {edition: "2"}
      "length(acl.Grants)": 2
  - set: {server_side_encryption: "aws:kms", kms_key_id: "arn:aws:kms:us-east-1:123456789012:key/files"}
    see: {it.ServerSideEncryption: "aws:kms"}
dropped:
  "it.[CacheControl, ContentType]": [null, binary/octet-stream]
  "length(acl.Grants)": 1
variants:
  - key: {bucket: "${{ resources.bucket.id }}", key: dot.png}
    properties: {content_base64: iVBORwD/}
    see: {image.ContentLength: 6}
lacks:
  ministack: [acl, Grants]
