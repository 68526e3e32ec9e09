inputs:
  name: {type: string, pattern: "^[a-z]+$"}
  size: {type: integer, default: 1}
outputs:
  name: ${{ inputs.name }}
  outer: ${{ vars.outer }}  # error: unknown_variable: `outer`
