"""`local_file` and `archive_file`, whose files each run's private copy lacks."""

import json
import stat

import pytest

from tests.support.postgres.server import SUPERUSER_PASSWORD
from tests.terraform.estate import CONFIG, apply, plan, problems, resource


def commit(project, *blocks, **files):
    project.commit_files({"gitstate.yaml": CONFIG, "main.tf": "".join(blocks), **files})


@pytest.mark.long
def test_files_are_there_for_what_needs_them_and_set_nothing_off(project, tofu, tmp_path):
    def code(version, word="one"):
        command = f"(cat gen/word; ls out.zip) >> {tmp_path / 'log'}"
        return (
            resource("local_file", "word", content=f"{word} ", filename="${path.cwd}/gen/word"),
            resource(
                "archive_file",
                "zip",
                "depends_on = [local_file.word]",
                type="zip",
                source_dir="gen",
                output_path="out.zip",
            ),
            resource(
                "terraform_data",
                "use",
                f"triggers_replace = [{version}, local_file.word.id, archive_file.zip.output_md5]",
                f'provisioner "local-exec" {{ command = "{command}" }}',
            ),
        )

    commit(project, *code(1))
    assert len(apply(project).changes) == 3
    assert plan(project).changes == []
    commit(project, *code(2))
    assert apply(project).changes == ["replace terraform_data.use"]
    commit(project, *code(2, "two"))
    apply(project)
    assert plan(project).changes == []
    assert (tmp_path / "log").read_text() == "one out.zip\none out.zip\ntwo out.zip\n"
    assert project.git("status", "--porcelain") == ""


def test_a_file_for_people_reaches_the_working_tree_and_takes_the_place_of_none_of_theirs(project, tofu, tmp_path):
    def login(text):
        return resource("local_sensitive_file", "login", content=text, filename="out/login", file_permission="0600")

    path, outside = project.path / "out/login", tmp_path / "outside"
    commit(project, login("first words"))
    assert "first words" not in apply(project).stdout
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("first words", 0o600)
    path.unlink()
    assert apply(project).changes == []
    commit(project, login("second words"), **{".gitignore": "out"})
    apply(project)
    assert path.read_text() == "second words"
    path.write_text("my own")
    assert problems(apply(project), "warning") == [("file_not_written", "local_sensitive_file.login")]
    assert path.read_text() == "my own"
    outside.write_text("my own")
    commit(project, resource("local_file", "far", content="made", filename=outside))
    assert problems(apply(project, status=1)) == [("file_exists", "local_file.far")]
    outside.unlink()
    apply(project)
    assert (outside.read_text(), plan(project).changes) == ("made", [])


@pytest.mark.long
def test_a_path_that_a_run_would_lose_or_write_over_is_refused(project, tofu):
    archive = resource("archive_file", "zip", type="zip", source_file="main.tf", output_path="/proc/none/out.zip")
    commit(project, resource("local_file", "up", content="x", filename="../up"), archive)
    assert problems(plan(project, status=1)) == [
        ("file_outside", "archive_file.zip"),
        ("file_outside", "local_file.up"),
    ]


@pytest.mark.long
def test_a_build_runs_when_its_product_is_needed_and_only_then(project, tofu, postgres):
    """In the form of the Lambda module's packaging. No two builds give the same product."""
    prepare = """test -f product && t=0 || t=$$; printf '{"recipe": "r", "time": "%s"}' $t"""
    login = f'username = "postgres"\npassword = "{SUPERUSER_PASSWORD}"\nsslmode = "disable"\n'
    answer = "data.external.prepare.result"
    commit(
        project,
        f'provider "postgresql" {{\n{login}}}\n',
        f'data "external" "prepare" {{ program = {json.dumps(["sh", "-c", prepare])} }}\n',
        resource("local_file", "recipe", f"filename = {answer}.recipe", content="echo $$ > product"),
        resource(
            "null_resource",
            "build",
            *(f"triggers = {{ time = {answer}.time }}", "depends_on = [local_file.recipe]"),
            'provisioner "local-exec" { command = "sh r" }',
        ),
        resource("terraform_data", "built", "depends_on = [null_resource.build]", input="product"),
        resource("postgresql_role", "app", "password = try(filesha1(terraform_data.built.output), null)", name="app"),
    )
    assert {change.split()[0] for change in apply(project).changes} == {"create"}
    assert plan(project).changes == []
    postgres.sql("ALTER ROLE app CREATEDB")
    assert apply(project).changes == [
        "replace null_resource.build",
        "replace terraform_data.built",
        "update postgresql_role.app",
    ]
    assert not postgres.value("SELECT rolcreatedb FROM pg_roles WHERE rolname = 'app'")
