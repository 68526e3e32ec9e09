"""A declaration that the head no longer reads is not a removal, if it is still there."""

import pytest

from tests.support.memory.resources import HEADER, parameter, queue, queue_names, queues

ALL = ["jobs", "mail", "stays"]
MAIL = "resources:\n  mail:\n    type: memory.queue\n    key: {name: mail}\n"


def root(include="services/**/*.yaml", more="", resources=""):
    return {"gitstate.yaml": f"{HEADER}include: [{include}]\n{more}\n{resources}"}


@pytest.fixture
def shop(project, cloud):
    files = {"services/a/jobs.yaml": {"resources": queues("jobs", "stays")}, "services/b/mail.yaml": MAIL}
    project.commit_files(root() | files)
    project.reconcile()
    return project


def refusal(project, *command):
    result = project.run(*command or ("reconcile", "--yes"), "--format", "json", status=1)
    (found,) = [each for each in result.document["diagnostics"] if each["severity"] == "error"]
    assert found["code"] == "out_of_sight"
    return found["message"]


def submodule(project, path):
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{path}")
    (project.path / path).mkdir(exist_ok=True)
    project.git("commit", "--quiet", "--message", "Add a submodule")


HIDINGS = {
    "another ending": ({"services/b/mail.yaml": None, "services/b/mail.yml": MAIL}, "services/b/mail.yml still"),
    "another folder, edited": ({"services/b/mail.yaml": None, "old/x.txt": f"# old\n{MAIL}"}, "old/x.txt still"),
    "in UTF-16": ({"services/b/mail.yaml": None, "mail.yaml": MAIL.encode("utf-16")}, "mail.yaml still"),
    "with a mistake": ({"services/b/mail.yaml": None, "x.yml": MAIL.replace("  ", "\t")}, "x.yml still"),
    "a narrower glob": (root("services/a/*.yaml"), "services/b/mail.yaml still"),
    "emptied": ({"services/b/mail.yaml": ""}, "services/b/mail.yaml has become empty"),
    "only a mark": ({"services/b/mail.yaml": "\r\n".encode("utf-16")}, "has become empty"),
    "only a heading": ({"services/b/mail.yaml": "---\n# Generated. Do not edit.\n"}, "has become empty"),
}


@pytest.mark.parametrize("name", HIDINGS)
def test_it_is_refused_until_removed_names_it(shop, cloud, name):
    files, says = HIDINGS[name]
    shop.write(files)
    assert says in refusal(shop, "plan")
    shop.git("add", "--all")
    assert says in refusal(shop, "diff", "--staged")
    shop.commit_files({})
    assert says in refusal(shop)
    shop.commit_files({"services/a/more.yaml": {"resources": queues("more")}})
    assert says in refusal(shop)
    assert queue_names(cloud) == ALL
    shop.commit_files({"services/a/removed.yaml": "removed: {mail: if_empty}"})
    assert sorted(shop.reconcile().changes) == ["create more", "delete mail"]
    shop.commit_files({"services/a/removed.yaml": None})
    assert shop.reconcile().changes == []


def test_a_file_that_is_read_only_as_data_is_out_of_sight(shop):
    code = {"resources": {"code": parameter("code", "${{ archive('.') }}")}}
    shop.commit_files({"services/b/mail.yaml": None, "services/b/mail.yml": MAIL, "services/b/code.yaml": code})
    assert "services/b/mail.yml still" in refusal(shop)


def test_deleting_the_hidden_file_lifts_it(shop):
    shop.commit_files({"services/b/mail.yaml": None, "mail.off": MAIL})
    refusal(shop)
    shop.commit_files({"mail.off": None})
    assert shop.reconcile().changes == ["delete mail"]


REMOVALS = {
    "the file": {"services/b/mail.yaml": None},
    "the block": {"services/b/mail.yaml": "resources:\n"},
    "commented out": {"services/b/mail.yaml": "".join(f"# {line}\n" for line in MAIL.splitlines())},
    "the glob with its file": root("services/a/*.yaml") | {"services/b/mail.yaml": None},
    "with a moved example": {"services/b/mail.yaml": None, "examples/mail.yaml": None, "docs/mail.yaml": MAIL},
    "with a note that quotes it": {"services/b/mail.yaml": None, "CHANGES.md": f"```\n{MAIL}```\n"},
    "with an unrelated empty file": {"services/b/mail.yaml": None, "services/a/empty.yaml": ""},
    "while another project takes the address": {
        "services/b/mail.yaml": None,
        "depot/gitstate.yaml": HEADER.replace("shop", "depot") + MAIL.replace("name: mail", "name: other"),
    },
}


@pytest.mark.parametrize("name", REMOVALS)
def test_an_ordinary_removal_is_not_refused(shop, name):
    shop.commit_files({"examples/mail.yaml": MAIL})
    submodule(shop, "services/vendor")
    shop.commit_files(REMOVALS[name])
    assert shop.reconcile().changes == ["delete mail"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_backup_of_the_file_is_no_declaration(shop, is_committed):
    path = "services/a/jobs.yaml"
    shop.write({f"{path}.orig": (shop.path / path).read_bytes(), path: {"resources": queues("stays")}})
    shop.git("add", "--all" if is_committed else "--update")
    shop.git("commit", "--quiet", "--message", "Remove jobs")
    assert shop.reconcile().changes == ["delete jobs"]


@pytest.mark.parametrize("path", ["services/new.yaml", "elsewhere/new.yml", "services/ignored/new.yaml"])
def test_a_file_that_was_never_added(shop, cloud, path):
    shop.commit_files({".gitignore": "ignored/\n"})
    shop.write({"services/a/jobs.yaml": {"resources": queues("stays")}, path: {"resources": queues("jobs")}})
    shop.git("commit", "--quiet", "--all", "--message", "Split")
    assert f"{path} declares it" in refusal(shop)
    assert queue_names(cloud) == ALL


def test_a_move_of_which_only_half_was_committed(shop):
    shop.write({"services/a/jobs.yaml": {"resources": queues("stays")}})
    shop.write({"services/b/mail.yaml": {"resources": queues("mail", "jobs")}})
    shop.git("add", "services/a")
    assert "services/b/mail.yaml declares it" in refusal(shop, "diff", "--staged")


@pytest.mark.parametrize("path", ["services/b", "services/c"])
def test_a_folder_that_became_a_submodule(shop, path):
    shop.git("rm", "--quiet", "-r", "services/b")
    submodule(shop, path)
    assert f"{path} may still declare it" in refusal(shop)


def test_a_folder_that_became_a_link_out_of_the_repository(shop, tmp_path_factory):
    outside = (shop.path / "services/b").rename(tmp_path_factory.mktemp("outside") / "b")
    (shop.path / "services/b").symlink_to(outside)
    shop.commit_files({})
    assert "services/b may still declare it" in refusal(shop)


def test_a_folder_that_became_a_link_inside_the_repository_is_followed(shop):
    (shop.path / "services/b").rename(shop.path / "shared")
    for name, target in {"b": "../shared", "again": "a", "loop": ".", "up": ".."}.items():
        (shop.path / "services" / name).symlink_to(target)
    shop.commit_files({})
    assert shop.reconcile().changes == []


def test_an_old_commit_that_loads_only_without_its_linked_folder_still_counts(project, cloud):
    files = {
        "services/a.yaml": {"resources": queues("stays")},
        "services/mail.yaml": MAIL,
        "vendor/ci.yaml": "on: push",
    }
    project.commit_files(root() | files)
    project.reconcile()
    (project.path / "services/vendor").symlink_to("../vendor")
    project.commit_files({"services/mail.yaml": {"resources": {"mail": queue("mail", deletion="keep")}}})
    project.commit_files({"services/vendor": None, "services/mail.yaml": None})
    assert project.reconcile().changes == ["release mail"]


MODULE = {"one/module.yaml": {"resources": queues("jobs", "mail")}, "two/module.yaml": {"resources": queues("jobs")}}
CALL = "modules: {app: {source: ./one}}"


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"calls/app.yaml": None}, None),
        ({"calls/app.yaml": CALL.replace("./one", "../two")}, None),
        ({"calls/app.yaml": None, "calls/app.off": CALL}, "calls/app.off still declares them"),
        ({"calls/app.yaml": ""}, "calls/app.yaml has become empty"),
        ({"one/module.yaml": ""}, "one/module.yaml has become empty"),
    ],
)
def test_a_module(project, cloud, files, says):
    calls = {"calls/app.yaml": CALL.replace("./", "../"), "calls/other.yaml": {"resources": queues("stays")}}
    project.commit_files(root("calls/*.yaml") | MODULE | calls)
    project.reconcile()
    project.commit_files(files)
    assert says in refusal(project) if says else "delete app.mail" in project.reconcile().changes


def test_a_loop_whose_list_became_empty(project, cloud):
    loop = queue("${{ each.key }}") | {"for_each": "${{ file('names.txt') | split(' ') | select(item != '') }}"}
    project.write({"names.txt": "a b c"})
    project.apply({"many": loop} | queues("stays"))
    project.commit_files({"names.txt": "a b"})
    assert project.reconcile().changes == ["delete many[c]"]
    project.commit_files({"names.txt": ""})
    assert "names.txt has become empty" in refusal(project)


@pytest.mark.parametrize(
    ("files", "says"),
    [({"k8s/web.yaml": None}, None), ({"k8s/web.yaml": "---\n"}, "has become empty"), ("k8s/old/web.yaml", "k8s/old")],
)
def test_a_providers_own_file(project, files, says):
    web, other = ({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}} for name in ("web", "other"))
    config = "version: 1\nproject: shop\nproviders:\n  kubernetes: {context: here, manifests: [k8s/*.yaml]}\n"
    project.commit_files({"gitstate.yaml": config, "k8s/web.yaml": web, "k8s/other.yaml": other})
    project.write({"k8s/web.yaml": None, files: web} if isinstance(files, str) else files)
    assert says in refusal(project, "diff") if says else len(project.run("diff", "--format", "json").changes) == 1


def test_destroy_takes_what_is_out_of_sight_too(shop, cloud):
    shop.commit_files({"services/b/mail.yaml": ""})
    shop.run("destroy", "--yes")
    assert queue_names(cloud) == []
