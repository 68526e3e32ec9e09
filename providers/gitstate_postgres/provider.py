from gitstate.sdk import Provider


class PostgresProvider(Provider):
    name = "postgres"
    types = ()
