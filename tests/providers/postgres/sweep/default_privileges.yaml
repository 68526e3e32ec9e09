given:
  app: {type: postgres.role, key: {name: app}}
  readers: {type: postgres.role, key: {name: readers}}
  shop: {type: postgres.database, key: {name: shop}}
key:
  database: ${{ resources.shop.name }}
  role: ${{ resources.readers.name }}
  owner: ${{ resources.app.name }}
  object_type: table
base: {privileges: [SELECT]}
owners: SELECT DISTINCT NULL FROM pg_default_acl, aclexplode(defaclacl) WHERE grantee = 'readers'::regrole
steps:
  - set: {privileges: [insert, UPDATE], with_grant_option: true}
    see:
      &rights "SELECT privilege_type, is_grantable FROM pg_default_acl, aclexplode(defaclacl) WHERE grantee = 'readers'::regrole ORDER BY 1":
        [[INSERT, true], [UPDATE, true]]
dropped:
  *rights : [[INSERT, false], [UPDATE, false]]
