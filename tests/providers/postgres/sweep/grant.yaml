given:
  readers: {type: postgres.role, key: {name: readers}}
  shop: {type: postgres.database, key: {name: shop}}
key: {database: "${{ resources.shop.name }}", role: "${{ resources.readers.name }}", object_type: database}
base: {privileges: [CONNECT]}
owners: SELECT DISTINCT NULL FROM pg_database, aclexplode(datacl) WHERE grantee = 'readers'::regrole
steps:
  - set: {privileges: [create, TEMP], with_grant_option: true}
    see:
      &rights "SELECT privilege_type, is_grantable FROM pg_database, aclexplode(datacl) WHERE grantee = 'readers'::regrole ORDER BY 1":
        [[CREATE, true], [TEMPORARY, true]]
dropped:
  *rights : [[CREATE, false], [TEMPORARY, false]]
