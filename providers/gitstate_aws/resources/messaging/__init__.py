"""Queues, topics and events."""

from gitstate_aws.resources.messaging.cloudwatch_event_rule import Rule
from gitstate_aws.resources.messaging.cloudwatch_event_target import Target
from gitstate_aws.resources.messaging.sns_topic import Topic
from gitstate_aws.resources.messaging.sns_topic_subscription import Subscription
from gitstate_aws.resources.messaging.sqs_queue import Queue

TYPES = (Topic, Subscription, Queue, Rule, Target)
