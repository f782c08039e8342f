"""A tool's arguments as the JSON Schema that every model's server can take."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

# llama.cpp turns a bound on length into a grammar too large to load. The tool checks it instead.
_LEFT_OUT = {"title", "maxLength", "minLength"}


def schema_of(arguments: type[BaseModel]) -> dict[str, Any]:
    """The arguments' schema, with no references and without the class's description."""
    schema = arguments.model_json_schema()
    definitions = schema.pop("$defs", {})
    schema.pop("description", None)

    def simplified(node: Any) -> Any:
        if isinstance(node, list):
            return [simplified(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return simplified(definitions[node["$ref"].rpartition("/")[2]])
        return {key: simplified(value) for key, value in node.items() if key not in _LEFT_OUT}

    return dict(simplified(schema))


def without_nulls(schema: dict[str, Any]) -> dict[str, Any]:
    """Drop null from the types. Leaving an argument out says the same, in fewer tokens."""

    def simplified(field: dict[str, Any]) -> dict[str, Any]:
        rest = {key: value for key, value in field.items() if key not in ("anyOf", "default")}
        is_nullable = field.get("anyOf", [])[1:] == [{"type": "null"}]
        return field["anyOf"][0] | rest if is_nullable else field

    return schema | {"properties": {k: simplified(v) for k, v in schema["properties"].items()}}


def with_hosts(schema: dict[str, Any], hosts: Collection[str]) -> dict[str, Any]:
    """Offer these hosts as the choices of `host`, or leave that argument out if there are none."""
    properties = dict(schema["properties"])
    if (host := properties.pop("host", None)) and hosts:
        properties["host"] = {
            "type": "string",
            "enum": [*hosts],
            "description": host["description"],
        }
    return schema | {"properties": properties}


def description_of(arguments: type[BaseModel]) -> str:
    return " ".join((arguments.__doc__ or "").split())
