"""Load balancers."""

from gitstate_aws.resources.balancing.lb import LoadBalancer
from gitstate_aws.resources.balancing.lb_listener import Listener
from gitstate_aws.resources.balancing.lb_listener_rule import ListenerRule
from gitstate_aws.resources.balancing.lb_target_group import TargetGroup

TYPES = (LoadBalancer, TargetGroup, Listener, ListenerRule)
