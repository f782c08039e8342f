"""The real git, with none of the user's settings."""

import os
import subprocess

ENVIRONMENT = {"PATH": os.environ["PATH"]}
COMMIT = "git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m work"


def sh(folder, command):
    ran = subprocess.run(command, shell=True, cwd=folder, env=ENVIRONMENT, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.decode().strip()
