"""What a key takes from where the repository lies."""

import pytest

from gitstate.config.terraform.folders import CLONE_NAME, FULL_PATH, machine_paths
from tests.config.terraform.reading import code_of

AROUND = """
    locals {
      here = path.cwd
      code = abspath("${path.module}/src")
      tags = { Name = "fixed", Where = path.cwd }
    }
    data "archive_file" "zip" { source_dir = local.code }
"""


@pytest.mark.parametrize(
    ("name", "below", "at_top"),
    [
        ('"ex-${replace(basename(path.cwd), "_", "-")}"', None, CLONE_NAME),
        ("basename(abspath(path.root))", None, CLONE_NAME),
        ('basename(abspath("."))', None, CLONE_NAME),
        ("basename(local.here)", None, CLONE_NAME),
        ("basename(dirname(path.cwd))", None, FULL_PATH),
        ("basename(dirname(dirname(local.here)))", CLONE_NAME, FULL_PATH),
        ('basename(abspath("${path.module}/../.."))', CLONE_NAME, FULL_PATH),
        ('regex("/envs/([^/]+)$", abspath(path.module))[0]', None, FULL_PATH),
        ('regex("^/([^/]+)", path.cwd)[0]', FULL_PATH, FULL_PATH),
        ("basename(local.code)", None, None),
        ("basename(path.root)", None, None),
        ('filemd5("${local.code}/main.py")', None, None),
        ('filemd5(join("/", [path.cwd, "main.py"]))', None, None),
        ("data.archive_file.zip.output_md5", None, None),
        ("md5(abspath(path.module))", FULL_PATH, FULL_PATH),
        ('"x${replace(path.cwd, "/", "-")}"', FULL_PATH, FULL_PATH),
        ('"${local.here}-x"', FULL_PATH, FULL_PATH),
        ('templatefile("name.tpl", local.tags)', FULL_PATH, FULL_PATH),
    ],
)
def test_only_names_below_the_top_are_the_same_everywhere(project, name, below, at_top):
    text = AROUND + f'resource "aws_vpc" "it" {{\nname = {name}\ntags = local.tags\n}}\n'
    for folder, expected in (("envs/prod", below), (".", at_top)):
        code = code_of(project, {f"{folder}/main.tf": text}, folder)
        assert machine_paths(code, "aws_vpc.it", frozenset({"name", "tags.Name"})) == {expected} - {None}


def test_a_name_that_is_made_of_the_folder_follows_the_folder_and_not_its_files(project):
    def signature(folder, notes):
        files = {f"{folder}/main.tf": 'resource "aws_vpc" "it" { name = basename(path.cwd) }', f"{folder}/notes": notes}
        return code_of(project, files, folder).signature("aws_vpc.it")

    assert signature("a", "one") == signature("a", "two") != signature("b", "two")
