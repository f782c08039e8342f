"""The platforms' app definitions, wherever this copy of Checkback keeps them."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent
_IN_A_WHEEL = _ROOT / "checkback" / "manifests"
_IN_A_CHECKOUT = _ROOT / "manifests"


def read_manifest(filename: str) -> str:
    folder = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT
    return (folder / filename).read_text(encoding="utf-8")
