"""Fetches Microsoft's tests, then runs them against Busway in a network namespace of their own."""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import venv

from options import CACHE, HERE, SUITE, VERSION, read_options

SHA256 = "62c73f3d9efbaf0089a375adc5ef992ffe6d7d0b1218b8462265aa30ad352c3e"
PYTHON = CACHE / "venv/bin/python"
# Only the run sees these mounts. With them, no name is put to a name server, which a local socket could still reach.
SET_UP = """
ip link set lo up
mount --bind "$0/hosts" /etc/hosts
mount --bind "$0/nsswitch.conf" /etc/nsswitch.conf
exec "$@"
"""


def pip(*arguments):
    subprocess.run([PYTHON, "-m", "pip", "--quiet", *arguments], check=True)


def install():
    wanted = HERE / "requirements.txt"
    installed = CACHE / "venv/requirements.txt"
    if installed.exists() and installed.read_bytes() == wanted.read_bytes():
        return
    print("Installing the SDK and pytest...", flush=True)
    venv.create(CACHE / "venv", clear=True, with_pip=True)
    pip("install", "--requirement", wanted)
    shutil.copy(wanted, installed)


def fetch_suite():
    archive = CACHE / f"azure_servicebus-{VERSION}.tar.gz"
    if not archive.exists():
        print("Fetching the source distribution...", flush=True)
        pip("download", "--no-deps", "--no-binary=azure-servicebus", "--dest", CACHE, f"azure-servicebus=={VERSION}")
    if hashlib.sha256(archive.read_bytes()).hexdigest() != SHA256:
        sys.exit(f"{archive} is not the pinned file. Delete it and try again.")
    # Unpacked anew for every run, so that no edit to a test can last.
    shutil.rmtree(SUITE, ignore_errors=True)
    with tarfile.open(archive) as tar:
        tests = [member for member in tar if (CACHE / member.name).is_relative_to(SUITE)]
        tar.extractall(CACHE, tests)


def main():
    read_options()
    for tool in ("unshare", "ip", "mount"):
        if not shutil.which(tool):
            sys.exit(f"The suite runs only in a network namespace, which takes Linux and `{tool}`.")
    install()
    fetch_suite()
    (CACHE / "hosts").write_text("127.0.0.1 localhost\n")
    (CACHE / "nsswitch.conf").write_text("hosts: files\n")
    inside = ["sh", "-ec", SET_UP, CACHE, PYTHON, HERE / "isolated.py", *sys.argv[1:]]
    os.execvp("unshare", ["unshare", "--net", "--mount", "--map-root-user", *inside])


if __name__ == "__main__":
    main()
