"""The user unit in `manifests/`."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

UNIT = Path(__file__).parents[2] / "manifests" / "checkback.service"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_unit_is_valid_before_anything_is_installed(tmp_path):
    checked = subprocess.run(
        ["systemd-analyze", "--user", "verify", UNIT],
        env={"PATH": os.environ["PATH"], "HOME": tmp_path, "XDG_RUNTIME_DIR": tmp_path},
        capture_output=True,
        text=True,
    )
    assert (checked.returncode, UNIT.name in checked.stderr) == (0, False), checked.stderr


@pytest.mark.parametrize("shell", [{}, {"SHELL": "/bin/bash"}])
def test_service_is_the_main_process_and_has_the_path_of_a_login(tmp_path, shell):
    home = tmp_path / "a home"
    program = home / "checkback/.venv/bin/checkback"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\necho "$1 as $$ with $PATH"\n')
    program.chmod(0o700)
    (home / ".profile").write_text('export PATH="$HOME/tools:$PATH"\n')
    [line] = re.findall("^ExecStart=(.*)", UNIT.read_text(), re.MULTILINE)
    with subprocess.Popen(
        shlex.split(line.replace("$$", "$")),
        env={"HOME": home, "PATH": os.defpath, **shell},
        stdout=subprocess.PIPE,
        text=True,
    ) as service:
        assert f"serve as {service.pid} with {home}/tools:" in service.stdout.read()
