"""What the bridge tells Telegram about itself, from `manifests/telegram.json`."""

import json

from bridges.manifests import read_manifest

_manifest = json.loads(read_manifest("telegram.json"))

COMMANDS: dict[str, str] = _manifest["commands"]  # each with its description in the menu
ALLOWED_UPDATES: list[str] = _manifest["allowed_updates"]
