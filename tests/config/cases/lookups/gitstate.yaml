version: 1
project: shop
resources:
  private: {type: aws.subnet, lookup: all, key: {tags: {Tier: private}}}
  legacy: {type: aws.vpc, lookup: yes, key: {id: vpc-123}}
  office: {type: aws.security_group, lookup: true, key: {id: sg-123}}
  main: {type: aws.vpc, key: {tags: {Name: main}}, properties: {cidr_block: 10.0.0.0/16}}
  same: {type: aws.vpc, lookup: true, key: {id: "${{ resources.main.id }}"}}
  inner:
    type: aws.subnet
    key: {tags: {Name: inner, Tier: private}}
    properties: {vpc_id: "${{ resources.same.id }}", cidr_block: 10.0.1.0/24}
outputs:
  all: ${{ resources.private }}
  name: ${{ resources.office.name }}
  range: ${{ resources.same.cidr_block }}
