default:
  resources:
    main: {key: {tags: {Name: main}}, properties: {cidr_block: 10.0.0.0/16}}
    inner:
      key: {tags: {Name: inner, Tier: private}}
      properties: {vpc_id: <resources.main.id>, cidr_block: 10.0.1.0/24}
      depends_on: [main]
    private: {key: {tags: {Tier: private}}, depends_on: [inner], deletion: keep, lookup: all}
    legacy: {key: {id: vpc-123}, deletion: keep, lookup: true}
    office: {key: {id: sg-123}, deletion: keep, lookup: true}
  outputs:
    all: <resources.private>
    name: <resources.office.name>
    range: <resources.main.cidr_block>
