"""Functions, and what calls them."""

from gitstate_aws.resources.serverless.apigatewayv2_api import Api
from gitstate_aws.resources.serverless.lambda_event_source_mapping import EventSourceMapping
from gitstate_aws.resources.serverless.lambda_function import Function
from gitstate_aws.resources.serverless.lambda_permission import Permission

TYPES = (Function, Permission, EventSourceMapping, Api)
