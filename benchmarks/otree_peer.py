"""oTree, from PyPI, in a virtual environment of its own, since it pins old versions of common packages."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.timing import Unavailable
from tests.sites import ROOT, wait_for

VERSION = "6.0.15"
PROJECT = Path(__file__).with_name("otree_project")


def otree_executable() -> Path:
    """Installs it at the first call, into .cache/, or wherever OTREE_VENV says."""
    venv = Path(os.environ.get("OTREE_VENV") or ROOT / ".cache" / f"otree-{VERSION}")
    if not (executable := venv / "bin" / "otree").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        if subprocess.run(
            [venv / "bin" / "pip", "install", "--quiet", f"otree=={VERSION}"], stdout=sys.stderr
        ).returncode:
            raise Unavailable(f"pip could not install otree {VERSION}.")
    return executable


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command: list[str], folder: Path, port: int, **environment: str) -> Iterator[None]:
    """Runs a server until the block ends, and then stops it with its children."""

    def listening() -> bool:
        assert process.poll() is None, (folder / "server.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    with (folder / "server.log").open("w") as log:
        process = psutil.Popen(command, cwd=folder, env=inherited | environment, stdout=log, stderr=log)
    try:
        wait_for(listening, what=f"{command[0]} to start")
        yield
    finally:
        for member in [*process.children(recursive=True), process] if process.poll() is None else []:
            member.kill()
        process.wait()


@contextmanager
def otree_server(folder: Path, project: Path = PROJECT) -> Iterator[int]:
    """`otree prodserver` on a copy of the project, with its default SQLite in `folder`. Gives its port."""
    executable, port = otree_executable(), free_port()
    shutil.copytree(project, folder, dirs_exist_ok=True)
    path = f"{executable.parent}{os.pathsep}{os.environ['PATH']}"
    with serving([str(executable), "prodserver", f"127.0.0.1:{port}"], folder, port, OTREE_PRODUCTION="1", PATH=path):
        yield port
