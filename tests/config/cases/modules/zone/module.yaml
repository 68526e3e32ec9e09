inputs: {name: {type: string}, vpc_id: {type: string, pattern: "^vpc-"}, range: {type: string}}
resources:
  subnet:
    type: aws.subnet
    key: {tags: {Name: "${{ inputs.name }}"}}
    properties: {vpc_id: "${{ inputs.vpc_id }}", cidr_block: "${{ inputs.range }}"}
outputs:
  id: ${{ resources.subnet.id }}
