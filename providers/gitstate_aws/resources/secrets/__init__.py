"""Parameters, secrets and keys."""

from gitstate_aws.resources.secrets.secretsmanager_secret import Secret
from gitstate_aws.resources.secrets.ssm_parameter import Parameter

TYPES = (Parameter, Secret)
