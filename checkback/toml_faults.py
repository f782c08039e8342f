"""What is wrong with a TOML file, in one line that begins with the key."""

import difflib
import re
from collections.abc import Collection
from tomllib import TOMLDecodeError
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

_TYPE_ERRORS = {
    "missing": "is missing",
    "list_type": "must be a list, in square brackets",
    "string_type": "must be text in quotes",
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("float_type", "float_parsing"), "must be a number"),
}
_TABLES = {
    "agents": "write each agent as a table, [agents.NAME]",
    "hosts": "write each host as a table, [hosts.NAME]",
    "mcp": "write each server as a table, [agents.NAME.mcp.SERVER]",
}
_HEADING = re.compile(r"""\s*\[+\s*([\w."'-]+)\s*(\]+\s*(#.*)?)?\s*$""")
_ASSIGNMENT = re.compile(r"\s*([\w.-]+)\s*[=:]")
_HINTS = {
    r"[“”‘’]": 'use straight quotes, "like these"',
    r"[^\S \t\r\n]|[\u200b\ufeff]": "it has an unusual space; type the line again",
    r"^\s*[\w.-]+\s*:": "write `=` after a key",
    r"=\s*(True|False|TRUE|FALSE|yes|no)\s*$": "write true or false",
    r"""^[^=]*=[\s\[]*(?!true\b|false\b)[^\s\d"'\[{]""": "put text in quotes",
    r'=[^\']*"[^"]*\\[^"\\nt]': "put text with a backslash in 'single quotes'",
}


def syntax_fault(error: TOMLDecodeError, text: str) -> str:
    """The line itself is not shown, since it may hold a secret."""
    lines = text.rstrip().split("\n")
    number = re.search(r"at line (\d+)", str(error))
    lines = lines[: int(number[1])] if number else lines
    table = key = ""
    for line in lines:
        if heading := _HEADING.match(line):
            table, key = heading[1], ""
        elif assignment := _ASSIGNMENT.match(line):
            key = assignment[1]
    hint = next((f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, lines[-1])), "")
    return f"{'.'.join(filter(None, [table, key]))}: {error}{hint}".removeprefix(": ")


def first_fault(error: ValidationError, file: type[BaseModel]) -> str:
    fault = error.errors()[0]
    keys = [key for key in fault["loc"] if isinstance(key, str) and key != "[key]"]
    why = _TYPE_ERRORS.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    if fault["type"] in ("dict_type", "model_type"):
        table = keys[-1] if fault["type"] == "dict_type" or not keys[1:] else keys[-2]
        why = _TABLES.get(table, 'must be a table, such as { NAME = "value" }')
    elif fault["type"] == "extra_forbidden":
        why = unknown(keys[-1], _table_at(file, keys[:-1]).model_fields)
        if keys[1:] and keys[-1] == "default":
            why = "belongs above the first table"
        elif keys[-1].casefold().startswith("mcp"):
            why = _TABLES["mcp"]
        elif keys[2:] and keys[-1] in _table_at(file, keys[:-3]).model_fields:
            why = f"belongs under [{'.'.join(keys[:-3])}]" if keys[:-3] else why
    return f"{'.'.join(key if key.isprintable() else repr(key) for key in keys)}: {why}"


def unknown(written: str, choices: Collection[str]) -> str:
    if close := difflib.get_close_matches(written.casefold(), choices, n=1):
        return f"{written!r} is unknown; did you mean {close[0]!r}?"
    return f"{written!r} is unknown; use one of {', '.join(choices)}"


def _table_at(file: type[BaseModel], keys: list[str]) -> type[BaseModel]:
    table: Any = file
    for key in keys:
        is_model = isinstance(table, type) and issubclass(table, BaseModel)
        table = table.model_fields[key].annotation if is_model else get_args(table)[1]
    return table if isinstance(table, type) and issubclass(table, BaseModel) else file
