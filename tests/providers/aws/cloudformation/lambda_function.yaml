type: AWS::Lambda::Function
names: {source_code_hash: null}
accepted:
  replaces code, replaces s3_key, replaces image_uri: Only between a zip and an image, since PackageType is create-only.
  reads code, reads image_uri: GetFunction gives the zip's hash, or the image.
  reads s3_bucket, reads s3_key, reads s3_object_version: We keep it in a tag.
