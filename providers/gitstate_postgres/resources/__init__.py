"""The resource types."""

from gitstate_postgres.resources.database import Database
from gitstate_postgres.resources.default_privileges import DefaultPrivileges
from gitstate_postgres.resources.extension import Extension
from gitstate_postgres.resources.grant import Grant
from gitstate_postgres.resources.role import Role
from gitstate_postgres.resources.schema import Schema

TYPES = (Database, DefaultPrivileges, Extension, Grant, Role, Schema)
