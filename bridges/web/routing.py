"""A route, declared once: its models are those in its operation's signature."""

import inspect
import json
import re
from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

from aiohttp import web
from pydantic import BaseModel, ValidationError

from bridges.web import access
from bridges.web.errors import Rejected
from bridges.web.site import SITE
from core.errors import NotFound, Refused

MAX_JSON_BYTES = 2 * 2**20

# A cookie that a handler wants set or cleared along with its view.
FINISH: web.RequestKey[Callable[[web.Response], None]] = web.RequestKey("finish")


@dataclass(frozen=True)
class Route:
    """`operation` is called with the `Context`, the path's values in order, and `asked`.

    If its first parameter is `request`, it gets that instead of the context. `asked` is read from
    the JSON body, or from the query where there is none.
    """

    method: str
    path: str
    operation: Callable[..., Awaitable[Any]]
    status: int = 200
    open: bool = False  # needs no token or cookie
    takes_bytes: bool = False  # the body is a file, which the operation reads
    gives: str = "application/json"
    # Generated clients name their methods after these, so an operation that moves keeps its own.
    published_as: tuple[str, str] | None = None  # the tag and the name

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.operation)

    @property
    def asked(self) -> type[BaseModel] | None:
        return self._hints.get("asked")

    @property
    def answer(self) -> type[BaseModel] | None:
        returned: type = self._hints["return"]
        return returned if issubclass(returned, BaseModel) else None

    @property
    def takes_json(self) -> bool:
        return self.method in ("POST", "PUT", "PATCH") and not self.takes_bytes

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.operation) or "").partition("\n")[0]

    @cached_property
    def path_names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if not self.open:
            await access.admit(request)
        arguments: list[Any] = [request.match_info[name] for name in self.path_names]
        if not all(value.isprintable() for value in arguments):
            raise NotFound("An id cannot hold a NUL or any other control character.")
        if self.asked:
            arguments.append(await self._read(request, self.asked))
        first = request if "request" in self._hints else request.app[SITE].ctx
        result = await self.operation(first, *arguments)
        if isinstance(result, web.StreamResponse):
            return result
        # Secrets are removed here from every answer. Events lost theirs as they were stored.
        shown = request.app[SITE].ctx.secrets.redact_json(result.model_dump(mode="json"))
        response = web.json_response(shown, status=self.status)
        if finish := request.get(FINISH):
            finish(response)
        return response

    async def _read(self, request: web.Request, form: type[BaseModel]) -> BaseModel:
        try:
            if self.takes_json:
                body = await read_body(request, MAX_JSON_BYTES)
                document = body.removeprefix(BOM_UTF8).strip() or b"{}"
                return form.model_validate_json(document, strict=True)
            given = {name: value for name, value in request.query.items() if value}
            return form.model_validate(given, extra="ignore")
        except ValidationError as error:
            raise Refused(f"{Refused.because(error)}.") from None


def to_json(view: BaseModel) -> str:
    """Pydantic's encoder is not used, because it refuses a text that ends in half an emoji."""
    return json.dumps(view.model_dump(mode="json"))


async def read_body(request: web.Request, most: int) -> bytes:
    too_large = Rejected(413, f"The body is too large: it can be {most // 2**20} MB at the most.")
    if (request.content_length or 0) > most:
        raise too_large
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        if len(body) > most:
            raise too_large
    return bytes(body)
