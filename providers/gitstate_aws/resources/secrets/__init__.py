"""Parameters, secrets and keys."""

from gitstate_aws.resources.secrets.kms_alias import Alias
from gitstate_aws.resources.secrets.kms_key import Key
from gitstate_aws.resources.secrets.secretsmanager_secret import Secret
from gitstate_aws.resources.secrets.ssm_parameter import Parameter

TYPES = (Parameter, Secret, Key, Alias)
