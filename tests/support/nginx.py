"""A real nginx on loopback, with the `server` block that docs/web.md gives."""

import asyncio
import re
import subprocess
from pathlib import Path

from tests.support.ports import own_port
from tests.support.programs import missing
from tests.support.waiting import until

NGINX = Path("/usr/sbin/nginx")
# Browsers resolve it to loopback, and to Checkback it is a name like any other.
NAME = "chat.localhost"

_MANUAL = Path(__file__).parents[2] / "docs/web.md"
_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Nginx:
    """Its `url` is known before it starts, since the service has to be told."""

    def __init__(self, folder):
        if not NGINX.exists():
            missing("nginx is not installed")
        self.folder = folder
        self.certificate = folder / "fullchain.pem"
        self.port = own_port()
        self.url = f"https://{NAME}:{self.port}"
        self._process = None

    async def __aenter__(self):
        self.folder.mkdir()
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={NAME}"
        files = ["-out", self.certificate, "-keyout", self.folder / "privkey.pem"]
        subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
        return self

    async def __aexit__(self, *_):
        if self._process and self._process.returncode is None:
            self._process.kill()
            await self._process.wait()

    async def pass_to(self, service_url):
        """Only the block's name, addresses and certificate are changed."""
        [server] = re.findall(r"(?s)```nginx\n(.*?)```", _MANUAL.read_text())
        for written, here in {
            "/etc/letsencrypt/live/chat.example.com": str(self.folder),
            "chat.example.com": NAME,
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "http://127.0.0.1:8765": service_url,
        }.items():
            assert written in server
            server = server.replace(written, here)
        buffers = "".join(f"{kind}_temp_path {kind};\n" for kind in _BUFFERS)
        (self.folder / "nginx.conf").write_text(
            "daemon off;\nmaster_process off;\npid nginx.pid;\nevents {}\n"
            f"http {{\naccess_log access.log;\n{buffers}{server}}}\n"
        )
        self._process = await asyncio.create_subprocess_exec(
            NGINX, "-p", self.folder, "-c", "nginx.conf", "-e", "error.log"
        )
        await until(self._is_listening)

    def _is_listening(self):
        assert self._process.returncode is None, (self.folder / "error.log").read_text()
        return (self.folder / "nginx.pid").exists()
