import os
import sys
from pathlib import Path

import pytest

from tests.support.programs import missing
from tests.support.sshd import SSHD, Link, Sshd


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    if not SSHD.exists():
        missing("OpenSSH's server is not installed")
    python = os.environ.get("FAR_PYTHON") or sys.executable  # to try an older one
    with Sshd(tmp_path_factory.mktemp("sshd"), f"{Path(python).parent}:{os.defpath}") as server:
        yield server


@pytest.fixture
async def link(sshd, tmp_path):
    async with Link(sshd, tmp_path / "link") as link:
        yield link
