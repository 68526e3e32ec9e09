version: 1
project: shop
include:
  - more.yaml
  - absent/*.yaml  # error: empty_include: matches no file
resources:
  orders: {type: aws.sqs_queue, key: {name: orders}}
modules:
  remote: {source: example/network}  # error: invalid_source: Start it with ./
  absent: {source: ./absent}  # error: unreadable_file: absent/module.yaml does not exist
  endless: {source: ./endless}
