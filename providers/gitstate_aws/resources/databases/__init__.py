"""Tables and database servers."""

from gitstate_aws.resources.databases.db_instance import DbInstance
from gitstate_aws.resources.databases.db_subnet_group import DbSubnetGroup
from gitstate_aws.resources.databases.dynamodb_table import Table

TYPES = (Table, DbSubnetGroup, DbInstance)
