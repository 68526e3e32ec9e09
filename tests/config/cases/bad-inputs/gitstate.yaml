version: 1
project: shop
variables: {outer: 1}
modules:
  wrong:
    source: ./queue
    inputs:
      name: Orders  # error: invalid_value: `inputs.name` must match
      sise: 1  # error: unknown_input: Did you mean `size`?
      size: large  # error: invalid_value: must be a whole number
  missing: {source: ./queue}  # error: missing_input: needs the input `name`
outputs:
  a: ${{ modules.wrong.nme }}  # error: unknown_output: Did you mean `name`?
  b: ${{ inputs.name }}  # error: unknown_name: only in a module
