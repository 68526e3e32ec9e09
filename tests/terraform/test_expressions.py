"""Keys that call what differs between runs, and keys that only seem to."""

from tests.terraform.estate import commit, plan, problems, resource

NAMES = {
    "clock": 'formatdate("YYYY", plantimestamp ( ))',
    "folder": "basename(path.cwd)",
    "absolute": "md5( abspath(path.root))",
    "random": "uuid ()",
    "prose": 'md5("plantimestamp() in path.cwd or uuid()")',
    "file": 'filemd5("${ path.cwd }/main.tf")',
}


def test_a_key_is_refused_for_what_it_calls_and_not_for_what_it_says(project, warm):
    # The backend is cut out by its place in the file, which these wide characters must not shift.
    backend = '# ✓✓✓✓✓✓\nterraform {\n  backend "nowhere" { path = "é" }\n}\n'
    topics = "".join(resource("aws_sns_topic", n, f"name = {text}") for n, text in NAMES.items())
    commit(project, backend + topics + resource("aws_iam_group", "untagged", f"name = {NAMES['random']}"))
    assert problems(plan(project, status=1)) == [
        ("key_from_outside", "aws_sns_topic.absolute"),
        ("key_from_outside", "aws_sns_topic.clock"),
        ("no_key", "aws_iam_group.untagged"),
    ]
