"""Queues, topics and events."""

from gitstate_aws.resources.messaging.sns_topic import Topic
from gitstate_aws.resources.messaging.sqs_queue import Queue

TYPES = (Topic, Queue)
