from tests.support.estate import commit, config, output
from tests.support.memory.resources import lookup, net, parameter
from tests.support.resources import ref


def test_an_object_that_is_looked_up_and_also_read_as_an_output_is_taken_to_exist(project, cloud):
    def service(note):
        uses = {"one": parameter("one", ref("net")), "two": parameter("two", output("network", "id"))}
        return config("service", {"net": lookup("net", tags={"Name": "main"}), **uses, "note": parameter("note", note)})

    commit(project, config("network", {"net": net("main")}, outputs={"id": ref("net")}), service("old"))
    commit(project, service("new"))
    result = project.run("diff", "HEAD~1..HEAD", "--format", "json", folder="service")
    assert (result.changes, result.codes("warning")) == (["update note"], [])
