"""A delete that waits for another project's run is still shown to whoever reviews the commit."""

import pytest

from tests.support.estate import commit, config, output, ship
from tests.support.memory.resources import net, parameter, part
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
