"""The command's options and folders."""

import argparse
from pathlib import Path

VERSION = "7.15.0"
HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHE = ROOT / ".cache/live-suite"
SUITE = CACHE / f"azure_servicebus-{VERSION}/tests"


def read_options():
    parser = argparse.ArgumentParser(prog="npm run test:live-suite --", description="Runs Microsoft's live suite.")
    parser.add_argument("names", nargs="*", help="only the tests whose id contains one of these")
    parser.add_argument("--failed", action="store_true", help="only the tests that failed when last run")
    parser.add_argument("--workers", type=int, default=48, help="tests at once (%(default)s)")
    parser.add_argument("--time-limit", type=int, default=900, help="seconds for one test (%(default)s)")
    return parser.parse_args()
