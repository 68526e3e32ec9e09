"""Short ways to declare the in-memory provider's resources."""

from tests.support.resources import declaration, ref, split


def header(project="shop", **settings):
    pairs = ", ".join(f"{name}: {value}" for name, value in settings.items())
    return f"version: 1\nproject: {project}\nproviders:\n  memory: {{{pairs}}}\n"


HEADER = header()


def queue(name="orders", **more):
    return declaration("memory.queue", {"name": name}, *split(more))


def queues(*names):
    return {name: queue(name) for name in names}


def box(name, **more):
    return declaration("memory.box", {"name": name}, *split(more))


def bin_(name, **more):
    return declaration("memory.bin", {"name": name}, *split(more))


def net(name="shop", **more):
    return declaration("memory.net", {"tags": {"Name": name}}, *split(more))


def part(name, parent="net", **more):
    return declaration("memory.part", {"name": name, "parent": ref(parent)}, *split(more))


def node(name, home="net", **more):
    return declaration("memory.node", {"tags": {"Name": name}}, *split({"home": ref(home)} | more))


def parameter(name, value, **more):
    return declaration("memory.parameter", {"name": name}, *split({"value": value, "secure": False} | more))


def firewall(*rules):
    """Each rule is a port and its sources."""
    listed = [{"port": port, "sources": sources} for port, *sources in rules]
    return declaration("memory.firewall", {"name": "web"}, {"rules": listed}, {})


def lookup(type, **key):
    return {"type": f"memory.{type}", "key": key, "lookup": True}


def stack(**changes):
    """A network with a server in it, and a queue that outlives them."""
    server = node("server", "web", uses=[ref("firewall")])
    resources = {"net": net(), "web": node("web"), "firewall": part("firewall"), "server": server}
    return {address: item for address, item in (resources | {"jobs": queue("jobs")} | changes).items() if item}


def policy(*statements):
    allow = {"Effect": "Allow", "Action": "send", "Resource": "*"}
    return {"Statement": [allow | statement for statement in statements]}


def only_with(password):
    return {"Condition": {"Equals": {"password": password}}}


def queue_names(cloud):
    return [name for type, name, _ in cloud.inventory() if type == "memory.queue"]


def open_ports(cloud):
    return sorted((rule["port"], source) for rule in cloud.value("web", "rules") for source in rule["sources"])
