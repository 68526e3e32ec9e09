given:
  users: {type: aws.cognito_user_pool, key: {name: users}}
key: {user_pool_id: "${{ resources.users.id }}", name: shop-123456789012}
emulators: [ministack]
deletion: force
reads:
  it: [describe_user_pool_domain, {Domain: shop-123456789012}]
  own: [describe_user_pool_domain, {Domain: id.shop.example}]
exists: it.DomainDescription.Domain
steps:
  - set: {managed_login_version: 2}
    see: {it.DomainDescription.ManagedLoginVersion: 2}
dropped: {it.DomainDescription.ManagedLoginVersion: 1}
variants:
  - key: {user_pool_id: "${{ resources.users.id }}", name: id.shop.example}
    properties: {certificate_arn: "arn:aws:acm:us-east-1:123456789012:certificate/0a1b"}
    see: {own.DomainDescription.CustomDomainConfig.CertificateArn: "arn:aws:acm:us-east-1:123456789012:certificate/0a1b"}
exclusive: [certificate_arn]
