"""Git doesn't know all the tags of an object that is looked up."""

from tests.support.memory.resources import lookup, queue
from tests.support.resources import ref


def resources(team, source):
    return {"jobs": source, "q": queue(tags={"Team": team, "Zone": ref("jobs", "tags.Zone")})}


def test_diff_takes_a_tag_that_git_lacks_for_unchanged(project, cloud):
    project.commit(resources("web", lookup("queue", name="jobs")))
    project.commit(resources("data", lookup("queue", name="jobs")))
    tags = project.run("diff", "HEAD~1..HEAD", "--format", "json").change("update", "q")["diff"]["tags"]
    assert tags["after"] == tags["before"] | {"Team": "data"}


def test_diff_still_refuses_a_tag_that_our_own_object_lacks(project, cloud):
    ours = queue("jobs")
    project.commit({"jobs": ours})
    project.commit(resources("web", ours))
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json", status=1).codes() == ["unknown_key"]
