"""A delete that waits for another project's run is still shown to whoever reviews the commit."""

import pytest

from tests.support.estate import commit, config, output, ship
from tests.support.memory.resources import box, lookup, net, parameter, part
from tests.support.resources import ref


@pytest.fixture
def dropped(project, cloud):
    """The service lets go of a part, which the network removes with its parent."""
    network = config("network", {"net": net(), "way": part("way")}, outputs={"way": ref("way")})
    ship(project, network, config("service", {"setting": parameter("way", output("network", "way"))}))
    commit(project, config("network"), config("service", {"setting": parameter("way", "none")}))
    return lambda *more, **options: project.run("plan", "HEAD~1..HEAD", *more, folder="network", **options)


def test_json_lists_it_with_all_that_it_needs(dropped):
    document = dropped("--format", "json", "--detailed-exitcode", status=2).document
    waiting = sorted((each["address"], each["waits_for"]) for each in document["waiting_deletes"])
    assert (document["changes"], waiting) == ([], [("net", ["service/default"]), ("way", ["service/default"])])


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_plan_does_not_say_that_nothing_changes(dropped, form):
    shown = dropped("--format", form).stdout
    assert "network/default DESTROYS 2 objects after the runs of service/default:" in shown
    assert "No changes." not in shown


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("is_used", [True, False])
def test_two_projects_that_let_go_of_each_other_do_not_wait_for_ever(project, cloud, jobs, is_used):
    def using(name, other):
        uses = {"theirs": lookup("box", name=other), "setting": parameter(name, ref("theirs") if is_used else "none")}
        return config(name, {"box": box(name)} | uses)

    ship(project, config("one", {"box": box("one")}), using("two", "one"))
    ship(project, using("one", "two"))
    commit(project, *(config(name, {"setting": parameter(name, "none")}) for name in ("one", "two")))
    project.reconcile("--all", "--jobs", jobs)
    assert {thing.type for thing in cloud.things.values()} == {"memory.parameter"}


def test_a_consumer_whose_run_was_partial_still_holds_the_object(project, cloud):
    network = config("network", {"net": net(), "way": part("way")}, outputs={"way": ref("way")})
    ship(project, network, config("service", {"setting": parameter("way", output("network", "way"))}))
    later = {"first": box("first"), "setting": parameter("way", "none") | {"depends_on": ["first"]}}
    commit(project, config("network", {"net": net()}), config("service", later))
    project.reconcile("--exclude", "setting", folder="service")
    assert project.reconcile(folder="network").codes("warning") == ["delete_waits"]
