"""Where Claude Code and Codex keep their settings and sessions."""

import os
from pathlib import Path

from core.ports.terminal import ProgramName

_FOLDERS = {"claude-code": ("CLAUDE_CONFIG_DIR", "~/.claude"), "codex": ("CODEX_HOME", "~/.codex")}


def folder_of(program: ProgramName) -> Path:
    variable, default = _FOLDERS[program]
    return Path(os.environ.get(variable) or default).expanduser()
