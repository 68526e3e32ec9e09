given:
  bucket: {type: aws.s3_bucket, key: {name: shop-it}}
key: {bucket: "${{ resources.bucket.id }}"}
listed_as: shop-it
base:
  policy: {Statement: {Effect: Deny, Principal: "*", Action: "s3:PutObject", Resource: "${{ resources.bucket.arn }}/*"}}
reads:
  policy: [get_bucket_policy, {Bucket: shop-it}]
steps:
  - set:
      policy: '{"Statement": [{"Effect": "Deny", "Principal": "*", "Action": ["s3:GetObject"], "Resource": "arn:aws:s3:::shop-it/*"}]}'
    see: {"policy.Policy.Statement[].Action": [["s3:GetObject"]]}
unique: [shop-it]
emulators: [moto, ministack]
