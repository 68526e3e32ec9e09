inputs:
  name: {type: string, pattern: "^[a-z]+$"}
  range: {type: string}
  zones: {type: array, items: {type: string}}
  release:
  public: {type: boolean, default: false}
  label: {type: string, default: "${{ project }}-${{ inputs.name }}"}
  tenancy: {type: string, default: null}
variables:
  tags: {Name: "${{ inputs.label }}"}
resources:
  vpc:
    type: aws.vpc
    key: {tags: "${{ vars.tags }}"}
    properties:
      cidr_block: ${{ inputs.range }}
      instance_tenancy: ${{ inputs.tenancy }}
      tags: {Release: "${{ inputs.release }}", Public: "${{ 'yes' if inputs.public else 'no' }}"}
modules:
  zone:
    source: ../zone
    for_each: ${{ inputs.zones }}
    inputs:
      name: ${{ inputs.label }}-${{ each.key }}
      vpc_id: ${{ resources.vpc.id }}
      range: "${{ inputs.range | cidrsubnet(8, {'a': 0, 'b': 1}[each.key]) }}"
outputs:
  range: ${{ resources.vpc.cidr_block }}
  subnet_ids: ${{ modules.zone | entries | map([item.key, item.value.id]) | to_mapping }}
