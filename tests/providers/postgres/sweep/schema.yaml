given:
  app: {type: postgres.role, key: {name: app}}
  shop: {type: postgres.database, key: {name: shop}}
key: {database: "${{ resources.shop.name }}", name: It}
owners: SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = 'It'
steps:
  - set: {owner: "${{ resources.app.name }}", comment: Invoices}
    see:
      &row "SELECT nspowner::regrole::text, obj_description(oid, 'pg_namespace') LIKE 'Invoices%' FROM pg_namespace WHERE nspname = 'It'":
        [[app, true]]
dropped:
  *row : [[app, false]]
