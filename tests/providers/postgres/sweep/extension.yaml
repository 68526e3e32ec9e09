given:
  shop: {type: postgres.database, key: {name: shop}}
  billing: {type: postgres.schema, key: {database: "${{ resources.shop.name }}", name: billing}}
key: {database: "${{ resources.shop.name }}", name: hstore}
base: {version: "1.4"}
owners: SELECT obj_description(oid, 'pg_extension') FROM pg_extension WHERE extname = 'hstore'
steps:
  - set: {schema: "${{ resources.billing.name }}"}
    replace: true
    see: {"SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'hstore'": [[billing]]}
  - set: {version: "1.7", comment: Pairs}
    see:
      &row "SELECT extversion, obj_description(oid, 'pg_extension') LIKE 'Pairs%' FROM pg_extension WHERE extname = 'hstore'":
        [["1.7", true]]
dropped:
  *row : [["1.7", false]]
variants:
  - key: {database: "${{ resources.shop.name }}", name: cube}
    properties: {create_cascade: true}
    see: {"SELECT count(*) FROM pg_extension WHERE extname = 'cube'": [[1]]}
