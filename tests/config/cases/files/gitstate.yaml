version: 1
project: shop
include: [parts/*.yaml, "parts/**/*.yaml", "git*.yaml"]
variables: {greeting: hello}
