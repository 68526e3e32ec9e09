given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  table: {type: aws.route_table, key: {tags: {Name: table}}, properties: {vpc_id: "${{ resources.first.id }}"}}
  s3: {type: aws.vpc_endpoint, key: {vpc_id: "${{ resources.first.id }}", service_name: com.amazonaws.us-east-1.s3}}
key: {vpc_endpoint_id: "${{ resources.s3.id }}", route_table_id: "${{ resources.table.id }}"}
reads:
  all: [describe_vpc_endpoints, {}]
exists: all.VpcEndpoints[].RouteTableIds[]
discovered: false  # as its endpoint's `route_table_ids`
