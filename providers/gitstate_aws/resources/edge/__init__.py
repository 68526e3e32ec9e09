"""DNS, certificates and distributions."""

from gitstate_aws.resources.edge.acm_certificate import Certificate
from gitstate_aws.resources.edge.cloudfront_distribution import Distribution
from gitstate_aws.resources.edge.cloudfront_origin_access_control import OriginAccessControl
from gitstate_aws.resources.edge.route53_record import Record
from gitstate_aws.resources.edge.route53_zone import Zone

TYPES = (Certificate, Distribution, OriginAccessControl, Record, Zone)
