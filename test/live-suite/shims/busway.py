"""The running Busway, in which each test gets a namespace of its own."""

import functools
import http.client
import json
import socket
import uuid

DOMAIN = "servicebus.localhost"

_server = {}
_hosts = {"localhost", "127.0.0.1"}
_system_lookup = socket.getaddrinfo


def use(server):
    _server.update(server)
    socket.getaddrinfo = _lookup


def _lookup(host, *arguments, **keywords):
    """As in Azure, a namespace has an address only once it exists. No name is ever put to a name server."""
    if host not in _hosts:
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return _system_lookup("127.0.0.1", *arguments, **keywords)


def unique_name(prefix):
    return f"{prefix}{uuid.uuid4().hex[:10]}"


def call(method, path, body=None):
    connection = http.client.HTTPConnection("localhost", _server["port"])
    headers = {"Authorization": f"Bearer {_server['adminToken']}", "Content-Type": "application/json"}
    connection.request(method, f"/$busway/namespaces{path}", body and json.dumps(body), headers)
    with connection.getresponse() as response:
        text = response.read().decode()
    connection.close()
    if response.status >= 300:
        raise RuntimeError(f"{method} {path}: {response.status} {text}")
    return json.loads(text)


class Namespace:
    def __init__(self):
        self.name = unique_name("servicebustest")
        self.host = f"{self.name}.{DOMAIN}"
        call("POST", "", {"name": self.name, "tier": "Standard"})
        _hosts.add(self.host)
        self.key = call("GET", f"/{self.name}/keys/RootManageSharedAccessKey")

    def create(self, collection, body):
        return call("POST", f"/{self.name}/{collection}", body)


@functools.cache
def namespace():
    """The calling test's, since each test is a process."""
    return Namespace()
