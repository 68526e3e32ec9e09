# It needs a second region, so test_connectivity.py has it.
key: {vpc_peering_connection_id: pcx-0123456789abcdef0}
reads: {}
apart: [auto_accept, accepter]
lacks:
  moto: [changes, defaults, ownership, examples]
