"""The earlier Checkback that today's is compared with."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMIT = "4340e7e"


def export(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        cause = archive.stderr.decode().strip()
        sys.exit(f"This needs commit {commit}, so a clone with its whole history: {cause}")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
