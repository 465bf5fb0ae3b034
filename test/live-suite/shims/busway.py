"""The running Busway, in which each test gets a namespace of its own."""

import functools
import http.client
import json
import uuid

from options import CACHE

DOMAIN = "servicebus.localhost"

_server = {}


def use(server):
    _server.update(server)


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
        # As in Azure, a namespace has an address only once it exists. This file is the run's /etc/hosts.
        with open(CACHE / "hosts", "a") as hosts:
            hosts.write(f"127.0.0.1 {self.host}\n")
        self.key = call("GET", f"/{self.name}/keys/RootManageSharedAccessKey")

    def create(self, collection, body):
        return call("POST", f"/{self.name}/{collection}", body)


@functools.cache
def namespace():
    """The calling test's, since each test is a process."""
    return Namespace()
