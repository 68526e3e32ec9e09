default:
  providers:
    aws: {region: us-east-1}
    regional[eu-west-1]: {region: eu-west-1}
    regional[us-west-2]: {region: us-west-2}
    account[audit]: {region: us-east-1, assume_role: "arn:aws:iam::210987654321:role/deploy"}
    account[shop.prod]: {region: us-east-1, assume_role: "arn:aws:iam::012345670123:role/deploy"}
    other: {region: far}
  resources:
    first: {key: {name: first}, provider: memory}
    alerts[eu-west-1]: {key: {name: alerts-eu-west-1}, provider: "regional[eu-west-1]"}
    alerts[us-west-2]: {key: {name: alerts-us-west-2}, provider: "regional[us-west-2]"}
    trail: {key: {name: "trail-<providers.account[shop.prod].account_id>"}, provider: "account[shop.prod]"}
    site[eu-west-1].jobs:
      key: {name: jobs-eu-west-1}
      provider: regional[eu-west-1]
      depends_on: ["alerts[eu-west-1]"]
    site[eu-west-1].home:
      key: {name: home-us-east-1}
      depends_on: ["alerts[eu-west-1]", "site[eu-west-1].jobs"]
    site[eu-west-1].box: {key: {name: box}, provider: memory, depends_on: ["alerts[eu-west-1]"]}
    site[eu-west-1].inner.jobs:
      key: {name: inner-eu-west-1}
      provider: regional[eu-west-1]
      depends_on: ["alerts[eu-west-1]", "site[eu-west-1].box"]
    site[eu-west-1].inner.box:
      key: {name: box}
      provider: other
      depends_on: ["alerts[eu-west-1]", "site[eu-west-1].box"]
  outputs:
    regions: [eu-west-1, us-west-2]
    none: 0
