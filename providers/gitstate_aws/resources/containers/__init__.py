"""Images, and the services that run them."""

from gitstate_aws.resources.containers.ecr_repository import Repository
from gitstate_aws.resources.containers.ecs_cluster import Cluster
from gitstate_aws.resources.containers.ecs_service import Service
from gitstate_aws.resources.containers.ecs_task_definition import TaskDefinition

TYPES = (Repository, Cluster, TaskDefinition, Service)
