version: 2  # error: unsupported_version: only version 1
project: My Shop  # error: invalid_name: lower-case
lock: redis  # error: invalid_value: one of git, file, none
environments:
  Prod: {}  # error: invalid_name: lower-case
  d*: {variable: {}}  # error: unknown_field: Did you mean `variables`?
  "*t": {}  # error: ambiguous_environment: matches both `d*` and `*t`
