"""The databases that hold nothing of a user's."""

SERVICE_DATABASES = {"template0", "template1", "rdsadmin", "cloudsqladmin", "azure_maintenance", "azure_sys"}

# These two are connection limits. The server sets the first while it drops a database, and leaves it if cut short.
HALF_DROPPED = -2
# CREATE DATABASE can't share a transaction with its COMMENT. So a database is born shut, with a limit that nobody
# would choose, and is opened as it is marked: an empty one that someone else made is never taken for ours.
NEWBORN = 2_147_480_917
