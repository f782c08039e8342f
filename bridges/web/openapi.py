"""The OpenAPI description, generated from the routes and their models."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from bridges.web import cookies
from bridges.web.errors import Problem
from bridges.web.routing import Route
from core.api.overview import version
from core.api.responses import EventView

Json = dict[str, Any]
_Model = tuple[type[BaseModel], JsonSchemaMode]


def describe(routes: Sequence[Route]) -> Json:
    answers: list[type[BaseModel]] = [Problem, EventView]
    answers += [route.answer for route in routes if route.answer]
    models: list[_Model] = [(model, "serialization") for model in answers]
    models += [(route.asked, "validation") for route in routes if route.asked and route.takes_json]
    refs, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")
    paths: dict[str, Json] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, refs)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Checkback", "version": version()},
        "security": [{"token": []}, {"device": []}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "device": {"type": "apiKey", "in": "cookie", "name": cookies.NAME},
            },
        },
    }


def _operation(route: Route, refs: Mapping[Any, Json]) -> Json:
    answer = refs[route.answer, "serialization"] if route.answer else {}
    problem = _content("application/json", refs[Problem, "serialization"])
    module = route.operation.__module__.rpartition(".")[2]
    tag, name = route.published_as or (module, route.operation.__name__)
    described: Json = {
        "operationId": f"{tag}_{name}",
        "tags": [tag],
        "summary": route.summary,
        "parameters": _parameters(route),
        "responses": {
            str(route.status): {"description": "Success.", **_content(route.gives, answer)},
            "default": {"description": "A refusal that names its cause.", **problem},
        },
    }
    if route.takes_bytes:
        described["requestBody"] = _content("*/*", {})
    elif route.asked and route.takes_json:
        described["requestBody"] = _content("application/json", refs[route.asked, "validation"])
    if route.open:
        described["security"] = []
    return described


def _parameters(route: Route) -> list[Json]:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in route.path_names
    ]
    if route.asked and not route.takes_json:
        fields = route.asked.model_json_schema()["properties"]
        parameters += [{"name": name, "in": "query", "schema": fields[name]} for name in fields]
    return parameters


def _content(media_type: str, schema: Json) -> Json:
    return {"content": {media_type: {"schema": schema}}}
