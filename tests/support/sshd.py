"""A real sshd on loopback, with keys, settings and a home of its own, and links that can be cut."""

import asyncio
import getpass
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from runners.ssh.host import SshHost
from tests.support.ports import own_port

SSHD = Path("/usr/sbin/sshd")


class Sshd:
    def __init__(self, folder, path=os.defpath):
        """`path` is where a login finds python3."""
        self.folder = folder
        self.home = folder / "home"
        self._path = path

    def __enter__(self):
        self.home.mkdir()
        for name in ("host", "user", "stranger"):
            keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / name]
            subprocess.run(keygen, check=True)
        self.port = own_port()
        settings = self.folder / "sshd_config"
        settings.write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {self.folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {self.folder}/user.pub\nStrictModes no\nUsePAM no\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n"
            f"KexAlgorithms curve25519-sha256\nAcceptEnv *_TOKEN\n"
            f"SetEnv HOME={self.home} PATH={self._path}\n"
        )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # as its service would
        log = self.folder / "sshd.log"
        self._process = subprocess.Popen([SSHD, "-D", "-f", settings, "-E", log])
        while not (log.exists() and "Server listening" in log.read_text()):
            assert self._process.poll() is None, log.read_text()
            time.sleep(0.01)
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()


class Link:
    """A relay to the sshd. While it is cut, it drops every connection."""

    def __init__(self, sshd, folder):
        self.connections = 0
        self.is_cut = False
        self.work = folder / "far"
        self.config = folder / "ssh_config"
        self._sshd = sshd
        self._open = []

    async def __aenter__(self):
        self.work.mkdir(parents=True)
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.configure()
        return self

    async def __aexit__(self, *_):
        (self.work / "go").touch()
        self.cut()
        self._server.close()

    def configure(self, identity="user", known="host", more=""):
        """As carelessly as a person might, to show that Checkback's own options win."""
        keys, self.known_hosts = self._sshd.folder, self.config.with_name("known_hosts")
        self.known_hosts.write_text(f"box {(keys / f'{known}.pub').read_text()}" if known else "")
        self.config.write_text(
            f"HostName 127.0.0.1\nPort {self._server.sockets[0].getsockname()[1]}\n"
            f"User {getpass.getuser()}\nIdentityFile {keys / identity}\nIdentitiesOnly yes\n"
            f"IdentityAgent none\nHostKeyAlias box\nUserKnownHostsFile {self.known_hosts}\n"
            "GlobalKnownHostsFile /dev/null\nStrictHostKeyChecking no\nSendEnv *_TOKEN\n"
            f"RequestTTY force\nLogLevel QUIET\n{more}"
        )

    def host(self, name="gpu", allow=()):
        return SshHost(name, "box", str(self.work), allow, self.config)

    def table(self):
        return f'[hosts.gpu]\nssh = "box"\nssh_config = "{self.config}"\nworkdir = "{self.work}"\n'

    def cut(self):
        self.is_cut = True
        while self._open:
            self._open.pop().transport.abort()

    def mend(self):
        self.is_cut = False

    async def _relay(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._sshd.port)
        self._open += [writer, far_writer]
        if self.is_cut:
            self.cut()
            return
        self.connections += 1
        await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


async def _copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
    writer.close()
