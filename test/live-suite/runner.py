"""A pytest plugin that runs the tests which use the service, many at once, each in a process of its own."""

import faulthandler
import json
import os
import re
import signal
import sys
import time
from collections import Counter

import pytest
from _pytest.runner import runtestprotocol

from options import CACHE, HERE

LOGS = CACHE / "logs"
RESULTS = CACHE / "results.json"
EXCLUSIONS = HERE / "exclusions.json"
# These wait for five minutes or more, so the run ends soonest if they start first.
LONGEST = re.compile("w_sleep|resume_after_link_timeout|keep_conn_alive")
# Each test begins with TLS handshakes. Starting all at once would starve those that measure time.
START_GAP_SECONDS = 0.3


class Runner:
    def __init__(self, options):
        self.options = options
        self.earlier = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
        self.results = {}
        self.offline_count = 0
        self.started_at = time.monotonic()

    def pytest_collection_modifyitems(self, items):
        live = [item for item in items if any(map(item.get_closest_marker, ("uses_service", "liveTest")))]
        self.offline_count = len(items) - len(live)
        excluded = read_exclusions({item.nodeid for item in live})
        items.clear()
        for item in filter(self.is_wanted, live):
            if item.nodeid in excluded:
                self.results[item.nodeid] = {"outcome": "excluded", "detail": excluded[item.nodeid]}
            else:
                items.append(item)
        items.sort(key=lambda item: (not LONGEST.search(item.name), -self.last(item).get("seconds", 0)))

    def last(self, item):
        return self.earlier.get(item.nodeid, {})

    def is_wanted(self, item):
        if self.options.failed and self.last(item).get("outcome") != "failed":
            return False
        return any(name in item.nodeid for name in self.options.names or [""])

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            raise session.Interrupted("some of the suite's files could not be loaded")
        LOGS.mkdir(exist_ok=True)
        waiting = session.items[::-1]
        running = {}
        try:
            while waiting or running:
                if waiting and len(running) < self.options.workers:
                    item = waiting.pop()
                    running[self.start(item)] = item
                time.sleep(START_GAP_SECONDS)
                for pid in [pid for pid in running if os.waitpid(pid, os.WNOHANG)[0]]:
                    self.record(running.pop(pid))
        finally:
            for pid in running:
                os.kill(pid, signal.SIGKILL)
        session.testsfailed = sum(result["outcome"] == "failed" for result in self.results.values())
        return True

    def start(self, item):
        limit = self.options.time_limit
        # This stands unless the test lives to replace it.
        unfinished = {"outcome": "failed", "detail": f"crashed, or took over {limit} s", "seconds": limit}
        file_of(item, "json").write_text(json.dumps(unfinished))
        if pid := os.fork():
            return pid
        try:
            with open(file_of(item, "log"), "w") as log:
                os.dup2(log.fileno(), sys.stdout.fileno())
                os.dup2(log.fileno(), sys.stderr.fileno())
            faulthandler.dump_traceback_later(limit, exit=True)
            file_of(item, "json").write_text(json.dumps(run(item)))
        finally:
            os._exit(0)

    def record(self, item):
        result = self.results[item.nodeid] = json.loads(file_of(item, "json").read_text())
        RESULTS.write_text(json.dumps({**self.earlier, **self.results}, indent=2))
        print(f"{result['outcome']:8}{result['seconds']:4} s  {item.nodeid}", flush=True)

    def print_summary(self):
        for test, result in self.results.items():
            if result["outcome"] == "failed":
                print(f"\nFAILED {test}\n  {result['detail']}")
        counts = Counter(result["outcome"] for result in self.results.values())
        print(f"\nTook {time.monotonic() - self.started_at:.0f} s. Each test's output is in {LOGS}")
        print(f"{self.offline_count} tests use no service and were left out.")
        print(f"{counts['excluded']} are in {EXCLUSIONS.name}.")
        print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


def run(item):
    reports = runtestprotocol(item, log=False)
    report = next((report for report in reports if not report.passed), reports[0])
    print(report.longreprtext, flush=True)
    # A test that Microsoft expects to fail against Azure is held to the same standard as the rest.
    outcome = "failed" if report.skipped and hasattr(report, "wasxfail") else report.outcome
    errors = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
    return {
        "outcome": outcome,
        "detail": " ".join(errors[-3:]) or report.longreprtext,
        "seconds": round(sum(report.duration for report in reports)),
    }


def file_of(item, extension):
    name = re.sub(r"\W+", "-", item.nodeid)
    return LOGS / f"{name}.{extension}"


def read_exclusions(known_tests):
    excluded = {test: kind["reason"] for kind in json.loads(EXCLUSIONS.read_text()) for test in kind["tests"]}
    if unknown := excluded.keys() - known_tests:
        raise pytest.UsageError(f"{EXCLUSIONS.name} names tests that do not exist: {', '.join(unknown)}")
    return excluded
