given:
  readers: {type: postgres.role, key: {name: readers}}
key: {name: It}
owners: SELECT shobj_description(oid, 'pg_authid') FROM pg_roles WHERE rolname = 'It'
apart: [superuser, replication, bypass_row_level_security]  # they take a superuser
keep: [password_version]
steps:
  - set: {login: true, inherit: false, create_database: true, create_role: true, connection_limit: 5}
    see:
      &flags "SELECT rolcanlogin, rolinherit, rolcreatedb, rolcreaterole, rolconnlimit FROM pg_roles WHERE rolname = 'It'":
        [[true, false, true, true, 5]]
  - set: {password: "${{ secrets.APP_PASSWORD }}", password_version: 2, valid_until: "2040-01-31T13:00:00+01:00"}
    see:
      "SELECT left(rolpassword, 13) FROM pg_authid WHERE rolname = 'It'": [[SCRAM-SHA-256]]
      &until "SELECT (rolvaliduntil AT TIME ZONE 'UTC')::text FROM pg_roles WHERE rolname = 'It'": [["2040-01-31 12:00:00"]]
  - set: {roles: ["${{ resources.readers.name }}"], comment: The shop's own}
    see:
      &member "SELECT pg_has_role('It', 'readers', 'MEMBER')": [[true]]
      &comment "SELECT shobj_description(oid, 'pg_authid') LIKE 'The shop''s own%' FROM pg_roles WHERE rolname = 'It'": [[true]]
  - set: {search_path: [billing, public], statement_timeout: 5000, idle_in_transaction_session_timeout: 60000}
    see:
      &settings "SELECT unnest(rolconfig) FROM pg_roles WHERE rolname = 'It' ORDER BY 1":
        [[idle_in_transaction_session_timeout=60000], ["search_path=billing, public"], [statement_timeout=5000]]
dropped:
  *flags : [[false, true, false, false, -1]]
  *until : [[infinity]]
  *member : [[false]]
  *comment : [[false]]
  *settings : []
