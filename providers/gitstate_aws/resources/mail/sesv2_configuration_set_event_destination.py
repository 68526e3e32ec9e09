from __future__ import annotations

from gitstate.sdk import Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nested, Nothing, Patch, Read, keyed, member
from gitstate_aws.resource import Problems


class EventDestination(DeclaredType):
    name = "aws.sesv2_configuration_set_event_destination"
    doc = "Where SES reports what became of a configuration set's mail."
    given = "aws.sesv2_configuration_set"
    example = """\
bounces:
  type: aws.sesv2_configuration_set_event_destination
  key: {configuration_set_name: "${{ resources.mail_settings.name }}", name: bounces}
  properties:
    event_destination:
      enabled: true
      matching_event_types: [BOUNCE, COMPLAINT]
      cloud_watch_destination:
        dimension_configuration:
          - {dimension_name: campaign, dimension_value_source: MESSAGE_TAG, default_dimension_value: none}
"""
    key = {
        "configuration_set_name": keyed("ConfigurationSetName", "The set.", parent="aws.sesv2_configuration_set"),
        "name": keyed("EventDestinationName", "The name.", read="Name", pattern="^[A-Za-z0-9_-]{1,64}$"),
    }
    properties = {
        "event_destination": member(
            "EventDestination",
            "Which events go, and to which one place. It is off until `enabled`.",
            required=True,
            exact=True,
        )
    }
    nested = {
        "Enabled": Nested(default=False),
        "MatchingEventTypes": Nested(required=True),
        "DimensionConfigurations": Nested(name="dimension_configuration"),
        "CloudWatchDestination": Nested(name="cloud_watch_destination"),
        "EventBridgeDestination": Nested(name="event_bridge_destination"),
    }
    permissions = Permissions(write=("iam:PassRole",))
    plain = "event_destination"

    service = "sesv2"
    iam_prefix = "ses"
    finds = Read("GetConfigurationSetEventDestinations", "EventDestinations")
    creates = Create("CreateConfigurationSetEventDestination", taken="AlreadyExistsException")
    updates = [Patch("UpdateConfigurationSetEventDestination")]
    deletes = Call("DeleteConfigurationSetEventDestination")
    data = [Nothing()]
    terraform = InTerraform(id="{configuration_set_name}|{name}", key={"name": "event_destination_name"})
    absent = ("NotFoundException",)
    passing = {"BadRequestException:Could not a": 1}  # access a topic or assume a role, which may be too new

    def tidied(self, document: Reply) -> Reply:
        return document | {"EventDestination": document}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        given = properties.get("event_destination")
        if isinstance(given, dict) and sum(name.endswith("_destination") for name in given) != 1:
            yield "event_destination", "it needs exactly one destination, such as `sns_destination`"
