"""A server's JSON Schema as one that every vendor takes.

A vendor refuses the whole request over one schema, so one odd tool would cost every turn. What is
left out here only loosens a schema, and the server still checks the arguments.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

_MOST_NODES = 500
_MOST_DEPTH = 12
_MOST_TEXT = 1000
_MOST_VALUES = 200

_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")  # of an argument, as Anthropic requires it
_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_NUMBERS = ("minimum", "maximum")
_CHOICES = ("anyOf", "oneOf")

Schema = dict[str, Any]


def portable(schema: Mapping[str, Any]) -> Schema:
    """The schema as one object with properties, and with no references."""
    top = _Simplifier(schema).simplified(schema, ())
    properties: Schema = {}
    for choice in (*top.get("anyOf", []), top):  # no vendor takes a choice at the top
        properties |= choice.get("properties", {})
    odd = {name: properties.pop(name) for name in list(properties) if not _NAME.fullmatch(name)}
    made: Schema = {"type": "object", "properties": properties}
    if required := [name for name in top.get("required", []) if name in properties]:
        made["required"] = required
    if odd:
        made["description"] = f"It also takes these properties: {json.dumps(odd)}"
    elif "additionalProperties" in top:
        made["additionalProperties"] = top["additionalProperties"]
    return made


class _Simplifier:
    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._nodes_left = _MOST_NODES  # references can multiply without bound

    def simplified(self, node: object, path: tuple[str, ...]) -> Schema:
        """`path` has an entry for each level above, which is the reference that led there."""
        self._nodes_left -= 1
        if not isinstance(node, Mapping):
            return {}
        if self._nodes_left < 0 or len(path) > _MOST_DEPTH:
            return _with_items(_own_keywords(node))
        inner = (*path, "")
        parts = [self.simplified(part, inner) for part in _listed(node.get("allOf"))]
        if isinstance(reference := node.get("$ref"), str):
            target = self._resolve(reference)
            is_loop = reference in path and isinstance(target, Mapping)
            parts.append(
                self.simplified(_own_keywords(target) if is_loop else target, (*path, reference))
            )
        return _with_items(_merged([*parts, _own_keywords(node), self._children(node, inner)]))

    def _children(self, node: Mapping[str, Any], path: tuple[str, ...]) -> Schema:
        found: Schema = {}
        if isinstance(properties := node.get("properties"), Mapping):
            found["properties"] = {k: self.simplified(v, path) for k, v in properties.items()}
        if required := [name for name in _listed(node.get("required")) if isinstance(name, str)]:
            found["required"] = required
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), Mapping):
                found[key] = self.simplified(node[key], path)
        if choices := [choice for key in _CHOICES for choice in _listed(node.get(key))]:
            found["anyOf"] = [self.simplified(choice, path) for choice in choices]
        return found

    def _resolve(self, reference: str) -> Any:
        node: Any = self._root if reference.startswith("#") else None
        for key in reference.split("/")[1:]:
            key = key.replace("~1", "/").replace("~0", "~")
            if isinstance(node, list):
                node = {str(index): item for index, item in enumerate(node)}
            node = node.get(key) if isinstance(node, Mapping) else None
        return node


def _own_keywords(node: Mapping[str, Any]) -> Schema:
    kept: Schema = {key: node[key] for key in _NUMBERS if type(node.get(key)) in (int, float)}
    written = node.get("type")
    if types := [name for name in _TYPES if name in (_listed(written) or [written])]:
        kept["type"] = types if types[1:] else types[0]
    if isinstance(text := node.get("description"), str):
        kept["description"] = text[:_MOST_TEXT]
    values = [node["const"]] if "const" in node else _listed(node.get("enum"))
    if 0 < len(values) <= _MOST_VALUES:
        kept["enum"] = values
    if node.get("default") is not None:
        kept["default"] = node["default"]
    return kept


def _merged(parts: list[Schema]) -> Schema:
    merged = {key: value for part in parts for key, value in part.items() if key != "required"}
    if "properties" in merged:
        merged["properties"] = {k: v for p in parts for k, v in p.get("properties", {}).items()}
        names = dict.fromkeys(name for part in parts for name in part.get("required", []))
        if required := [name for name in names if name in merged["properties"]]:
            merged["required"] = required
    return merged


def _with_items(schema: Schema) -> Schema:
    """OpenAI and Gemini refuse an array that does not say what it holds."""
    return {"items": {}} | schema if "array" in schema.get("type", "") else schema


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
