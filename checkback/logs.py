"""Logs for people or for machines, with secrets removed from both."""

import json
import logging

from checkback.settings import Settings
from core.model.views import iso
from core.secrets import Secrets

_OURS = ("checkback", "bridges", "runners", "core", "storage")


class _Formatter(logging.Formatter):
    def __init__(self, secrets: Secrets, as_json: bool) -> None:
        text = "%(message)s" if as_json else "%(asctime)s %(levelname)-7s %(message)s"
        super().__init__(text, "%Y-%m-%d %H:%M:%S")
        self._secrets = secrets
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        line = self._secrets.redact(super().format(record))
        if not self._as_json:
            return line
        level = record.levelname.lower()
        return json.dumps(
            {"at": iso(record.created), "level": level, "logger": record.name, "message": line}
        )


def configure_logs(settings: Settings, secrets: Secrets, handler: logging.Handler) -> None:
    handler.setFormatter(_Formatter(secrets, settings.log_format == "json"))
    # The SDKs log whole requests below the level of a warning.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _OURS:
        logging.getLogger(name).setLevel(settings.log_level.upper())
