"""Tables and database servers."""

from gitstate_aws.resources.databases.dynamodb_table import Table

TYPES = (Table,)
