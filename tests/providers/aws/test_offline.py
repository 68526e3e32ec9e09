"""`diff` reads nothing live, so a key may have a symbol where its type expects text of some form."""

from tests.providers.aws.scenario import named, ref


def diff(project):
    return project.run("diff", "HEAD~1..HEAD", "--format", "json").changes


def test_a_record_may_be_named_by_what_only_a_run_knows(project):
    key = {"zone_id": ref("zone.id"), "name": f"{ref('sender.dkim_token_1')}._domainkey.shop.example", "type": "CNAME"}
    rest = {"zone": named("route53_zone", "shop.example"), "sender": named("sesv2_email_identity", "shop.example")}
    for ttl in (60, 300):
        properties = {"records": [f"{ref('sender.dkim_token_1')}.dkim.amazonses.com"], "ttl": ttl}
        project.commit(rest | {"dkim": {"type": "aws.route53_record", "key": key, "properties": properties}})
    assert diff(project) == ["update dkim"]
    project.commit(rest)
    assert diff(project) == ["delete dkim"]
