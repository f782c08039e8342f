"""Files in and out. Whatever a file holds, it is never served as a page."""

from pathlib import Path
from urllib.parse import quote

from aiohttp import hdrs, web

from bridges.web.routing import read_body
from bridges.web.site import SITE
from core.api import files
from core.api.forms import Form, Name
from core.api.responses import Transcript
from core.errors import Refused
from core.model.views import FileView
from core.parsing.contents import OPAQUE
from core.ports.bridge import MAX_FILE_BYTES

_RASTER = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif")


class Named(Form):
    name: Name = "file"


class Described(Named):
    media_type: Name = OPAQUE


async def upload(request: web.Request, asked: Named) -> FileView:
    """Keep the body as a file, to attach to a message."""
    return await files.keep(request.app[SITE].ctx, asked.name, *await _file(request))


async def transcribe(request: web.Request, asked: Named) -> Transcript:
    """Turn the recording in the body into text."""
    return await files.transcribe(request.app[SITE].ctx, asked.name, *await _file(request))


async def download(request: web.Request, file_id: str, asked: Described) -> web.StreamResponse:
    """Fetch a file. Only a raster image is shown; all else is a download."""
    path = await files.path_to_serve(request.app[SITE].ctx, file_id)
    return _served(path, asked.name, asked.media_type)


async def follow_link(request: web.Request, ticket: str, asked: Named) -> web.StreamResponse:
    """Download a file that the bot has sent, by the signed link that it posted."""
    path = await files.linked_path(request.app[SITE].ctx, ticket, asked.name)
    return _served(path, asked.name, OPAQUE)


def _served(path: Path, name: str, media_type: str) -> web.FileResponse:
    shown = media_type in _RASTER
    disposition = "inline" if shown else "attachment"
    headers: dict[str, str] = {
        hdrs.CONTENT_TYPE: media_type if shown else OPAQUE,
        hdrs.CONTENT_DISPOSITION: f"{disposition}; filename*=UTF-8''{quote(name, safe='')}",
        hdrs.CACHE_CONTROL: "private, no-cache",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return web.FileResponse(path, headers=headers)


async def _file(request: web.Request) -> tuple[str, bytes]:
    if request.content_type.startswith("multipart/"):
        raise Refused("Send the file itself as the body, with its own Content-Type, not a form.")
    return request.content_type, await read_body(request, MAX_FILE_BYTES)
