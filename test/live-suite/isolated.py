"""The part of the command that runs inside the network namespace."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import pytest

import shims
from options import CACHE, ROOT, SUITE, read_options
from runner import Runner
from shims import busway

# These import tools that only they need, and none of them has a test that uses the service.
NOT_COLLECTED = ["perf_tests", "test_tracing.py"]


def refuse_unless_isolated():
    links = json.loads(subprocess.check_output(["ip", "-json", "link"]))
    # Some kernels put an unconfigured tunnel device in every namespace. It leads nowhere while it is down.
    devices = [link["ifname"] for link in links if link["link_type"] == "ether" or "UP" in link["flags"]]
    if reachable := [name for name in devices if name != "lo"]:
        sys.exit(f"Refusing to run beside {', '.join(reachable)}: the suite's defaults are real Azure hosts.")


@contextmanager
def running_busway():
    """On Azure's ports, since the tests name none."""
    command = ["node", ROOT / "dist/cli/main.js", "serve", "--json", "--port", "5671", "--port", "443"]
    with tempfile.TemporaryDirectory() as home, open(CACHE / "busway.log", "w") as log:
        process = subprocess.Popen(
            [*command, "--public-url", f"https://{busway.DOMAIN}", "--data", f"{home}/data"],
            env={**os.environ, "BUSWAY_HOME": home},
            stdout=subprocess.PIPE,
            stderr=log,
        )
        try:
            ready = process.stdout.readline()
            if not ready:
                sys.exit(f"Busway did not start. See {log.name}")
            yield json.loads(ready)
        finally:
            process.terminate()
            process.wait()


def main():
    refuse_unless_isolated()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runner = Runner(read_options())
    with running_busway() as server:
        shims.install(server)
        status = pytest.main(
            [
                str(SUITE),
                *(f"--ignore={SUITE / name}" for name in NOT_COLLECTED),
                *("--rootdir", str(SUITE), "--config-file", os.devnull),
                *("--capture=no", "--tb=short", "-qq", "--disable-warnings"),
                *("-p", "no:logging", "-p", "no:cacheprovider", "-p", "no:faulthandler"),
            ],
            plugins=[runner, shims.pytest_hooks],
        )
    runner.print_summary()
    sys.exit(status)


if __name__ == "__main__":
    main()
