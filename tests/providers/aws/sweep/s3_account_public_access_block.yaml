key: {}
account_wide: S3's blocks on public access
reads:
  it: [get_public_access_block, {AccountId: "123456789012"}]
exists: it.PublicAccessBlockConfiguration
steps:
  - set: {block_public_acls: false, ignore_public_acls: false}
    see: {"it.PublicAccessBlockConfiguration.[BlockPublicAcls, IgnorePublicAcls]": [false, false]}
  - set: {block_public_policy: false, restrict_public_buckets: false}
    see: {"values(it.PublicAccessBlockConfiguration)": [false, false, false, false]}
dropped:
  "values(it.PublicAccessBlockConfiguration)": [true, true, true, true]
