given:
  app: {type: postgres.role, key: {name: app}}
key: {name: It}
owners: SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = 'It'
exclusive: [allow_connections]  # nothing could see whether it is empty
steps:
  - set: {encoding: LATIN1}
    replace: true
    see: {"SELECT pg_encoding_to_char(encoding) FROM pg_database WHERE datname = 'It'": [[LATIN1]]}
  - set: {owner: "${{ resources.app.name }}", connection_limit: 7, is_template: true, comment: Orders}
    see:
      &row "SELECT datdba::regrole::text, datconnlimit, datistemplate, shobj_description(oid, 'pg_database') LIKE 'Orders%' FROM pg_database WHERE datname = 'It'":
        [[app, 7, true, true]]
dropped:
  *row : [[app, -1, false, false]]
variants:
  - key: {name: shut}
    properties: {template: template0, lc_collate: C.UTF-8, lc_ctype: C.UTF-8, allow_connections: false}
    see: {"SELECT datcollate, datctype, datallowconn FROM pg_database WHERE datname = 'shut'": [[C.UTF-8, C.UTF-8, false]]}
