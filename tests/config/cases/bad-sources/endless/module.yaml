providers: {}  # error: unknown_field: has no field `providers`
inputs:
  a: {$ref: "#"}  # error: invalid_schema: can't use `$ref`
  b: {type: strng}  # error: invalid_schema: Did you mean `string`?
  c: {properties: {x: {default: 1}}}  # error: invalid_schema: Only an input itself
  d: {pattern: "(?=a)"}  # error: bad_pattern: RE2
  e: string  # error: invalid_schema: needs a JSON Schema
modules:
  again: {source: ../endless}  # error: cycle: uses itself
