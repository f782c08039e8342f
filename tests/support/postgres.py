"""A PostgreSQL server of the tests' own, on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from storage.engines import open_engine
from storage.schema import migrate
from tests.support.ports import own_port

_TEMPLATE = "migrated"
_SETTINGS = "-c unix_socket_directories= -h 127.0.0.1"
_NOT_DURABLE = "-c fsync=off -c full_page_writes=off"


def find_programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    found = shutil.which("initdb") or next(iter(debian), None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, programs, durable=False):
        self._programs = programs
        self._settings = _SETTINGS if durable else f"{_SETTINGS} {_NOT_DURABLE}"
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._folder = tempfile.mkdtemp(prefix="checkback-postgres-")
        self._names = (f"test_{number}" for number in itertools.count())
        self._port = own_port()

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "checkback", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()
        engine = open_engine(self.create(_TEMPLATE, empty=True), writer=True)
        migrate(engine)
        engine.dispose()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "-l", "log", "-o", f"{self._settings} -p {self._port}")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-m", mode)

    def create(self, name=None, empty=False):
        """The URL of a new database."""
        name, template = name or next(self._names), "template0" if empty else _TEMPLATE
        ask(self._url("postgres"), f"CREATE DATABASE {name} TEMPLATE {template}")
        return self._url(name)

    def drop(self, url):
        ask(self._url("postgres"), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://checkback@127.0.0.1:{self._port}/{name}"

    def _run(self, program, *arguments):
        subprocess.run(
            [self._programs / program, *arguments, "-D", self._folder],
            cwd=self._folder,
            user=self._user,
            stdout=subprocess.DEVNULL,
            check=True,
        )


def ask(url, query, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query, values or None)
        return cursor.fetchall() if cursor.description is not None else None
