"""Fixtures for pytest: one Busway for the run, and a namespace for each test. For Linux and macOS."""

import json
import os
import shlex
import signal
import subprocess
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import pytest

COMMAND = shlex.split(os.environ.get("BUSWAY_COMMAND", "npx --no-install busway"))
CONFIG = Path(__file__).with_name("Config.json")


class Busway:
    def __init__(self, started):
        self._url = f"{started['url']}/$busway"
        self._token = started["adminToken"]

    def call(self, method, path, **body):
        __tracebackhide__ = True
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        request = Request(self._url + path, json.dumps(body).encode(), headers, method=method)
        try:
            with build_opener(ProxyHandler({})).open(request) as response:
                return json.load(response)
        except HTTPError as refusal:
            raise AssertionError(json.load(refusal)["error"]["message"]) from None

    def advance(self, duration):
        self.call("POST", "/clock/advance", duration=duration)


class Namespace:
    def __init__(self, busway):
        created = busway.call("POST", "/namespaces", config=CONFIG.read_text(encoding="utf-8"))
        self.connection_string = created["connectionString"]
        self._busway = busway
        self._path = f"/namespaces/{created['name']}"

    def wait_for(self, event, entity, **match):
        return self._busway.call("POST", f"{self._path}/wait", event=event, entity=entity, match=match)[0]

    def messages(self, entity, **match):
        return self._busway.call("POST", f"{self._path}/look/{quote(entity, safe='')}", match=match)

    def add_fault(self, kind, **fault):
        return self._busway.call("POST", f"{self._path}/faults", kind=kind, **fault)

    def delete(self):
        self._busway.call("DELETE", self._path)


@pytest.fixture(scope="session")
def busway():
    flags = ["--json", "--port", "0", "--memory", "--clock", "manual", "--faults", "--trace"]
    with subprocess.Popen([*COMMAND, "serve", *flags], stdout=subprocess.PIPE, start_new_session=True) as server:
        try:
            yield Busway(json.loads(server.stdout.readline()))
        finally:
            # The whole group, since npx starts Busway as a process of its own.
            os.killpg(server.pid, signal.SIGTERM)


@pytest.fixture
def namespace(busway):
    created = Namespace(busway)
    yield created
    created.delete()
