"""Private PostgreSQL, Redis and S3 servers on loopback, which a test may stop and start."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.sites import wait_for


def skip_unless_in_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason} In CI that is a failure.")
    pytest.skip(reason)


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    return found or skip_unless_in_ci(f"{name} is not installed.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def succeeds(action):
    try:
        action()
    except Exception:
        return False
    return True


class Server:
    user = None
    variables = {}

    def __enter__(self):
        # Not under pytest's own folder, which no other user may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="brushstroke-service-"))
        self.port = free_port()
        self.prepare()
        try:
            self.start()
        except AssertionError:
            self.stop()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, env=os.environ | self.variables, stdout=log, stderr=log
            )
        wait_for(lambda: succeeds(self.greet), what=f"{type(self).__name__} to start")

    def stop(self):
        self.process.kill()
        self.process.wait()


class Postgres(Server):
    # It refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None

    def prepare(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.program, initdb = program("postgres", *debian), program("initdb", *debian)
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["--auth=trust", "--username=tests", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run([initdb, *options, "data"], cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return [self.program, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def greet(self, statement="SELECT 1"):
        import psycopg

        with psycopg.connect(f"postgres://tests@127.0.0.1:{self.port}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    def stop(self):
        # An immediate shutdown, after which it has to recover as from a crash.
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def new_database(self):
        name = f"site_{secrets.token_hex(4)}"
        self.greet(f"CREATE DATABASE {name}")
        return {"DATABASE_URL": f"postgres://tests@127.0.0.1:{self.port}/{name}"}


class Redis(Server):
    """It keeps nothing on disk, so a restart loses every queued message."""

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def greet(self):
        socket.create_connection(("127.0.0.1", self.port)).close()

    @property
    def environment(self):
        return {"CELERY_BROKER_URL": f"redis://127.0.0.1:{self.port}/0"}


class S3(Server):
    """SeaweedFS, which takes its admin's keys from the same variables as its clients."""

    variables = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": "a-key-for-tests"}

    def command(self):
        parts = ("master", "volume", "filer")
        ports = [f"-{part}.port{kind}={free_port()}" for part in parts for kind in ("", ".grpc")]
        ports += [f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
        small = ["-master.volumeSizeLimitMB=64", "-volume.max=100", "-master.telemetry=false"]
        return [program("weed"), "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", *ports, *small]

    def greet(self):
        self.new_bucket()

    def new_bucket(self):
        import boto3

        endpoint, name = f"http://127.0.0.1:{self.port}", f"site-{secrets.token_hex(4)}"
        keys = {key.lower(): value for key, value in self.variables.items()}
        client = boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys)
        client.create_bucket(Bucket=name)
        client.put_object(Bucket=name, Key="ready", Body=b"yes")
        client.delete_object(Bucket=name, Key="ready")
        return {"BRUSHSTROKE_S3_BUCKET": name, "AWS_ENDPOINT_URL": endpoint, **self.variables}
