"""GuardDuty's detectors, whose tags moto can't change."""

from moto.guardduty.models import guardduty_backends

from tests.support.aws.conduct import stand_in


@stand_in("guardduty:TagResource", "guardduty:UntagResource")
def retag_detector(params, view):
    _, _, _, region, account, name = params["ResourceArn"].split(":")
    if not name.startswith("detector/"):
        return None
    detector = guardduty_backends[account][region].detectors[name.removeprefix("detector/")]
    kept = {name: value for name, value in detector.tags.items() if name not in params.get("TagKeys", ())}
    detector.tags = kept | params.get("Tags", {})
    return {}
