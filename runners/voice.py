"""Speech to text, by an OpenAI-compatible endpoint or by a local Whisper model."""

import asyncio
import mimetypes
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import PurePath
from typing import Any

import aiohttp
from pydantic import BaseModel, ValidationError

from core import wording
from core.errors import Refused
from core.ports.runner import File

_TIMEOUT = aiohttp.ClientTimeout(total=120)
# OpenAI tells a format by the name's ending, and knows Telegram's voice notes only as .ogg.
_ENDINGS = {"audio/ogg": ".ogg", "audio/webm": ".webm", "audio/mp4": ".m4a", "audio/wav": ".wav"}
_NOT_SET_UP = (
    "Voice is not set up. Set CHECKBACK_TRANSCRIPTION_URL to an OpenAI-compatible API, such as "
    "https://api.openai.com/v1 with CHECKBACK_TRANSCRIPTION_API_KEY, or install Checkback's "
    "`voice` extra for a local Whisper model."
)


class _Transcription(BaseModel, defer_build=True):
    text: str


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str  # the API's root, as an OpenAI client would take it
    model: str
    key: str | None = None

    async def transcribe(self, file: File) -> str:
        form = aiohttp.FormData({"model": self.model})
        content = await asyncio.to_thread(file.path.read_bytes)
        form.add_field("file", content, filename=f"speech{_ending(file)}")
        url = self.url.rstrip("/").removesuffix("/audio/transcriptions") + "/audio/transcriptions"
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            async with (
                aiohttp.ClientSession(timeout=_TIMEOUT, trust_env=True) as http,
                http.post(url, data=form, headers=headers) as response,
            ):
                answer = await response.text(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            why = str(error) or "it took too long"
            raise Refused(f"The transcription service cannot be reached: {why}") from None
        try:
            return _heard(_Transcription.model_validate_json(answer).text)
        except ValidationError:
            said = wording.shorten(answer, 300)
            raise Refused(f"The transcription service answered {response.status}: {said}") from None


class LocalWhisper:
    """Loaded at its first use, and used for one recording at a time."""

    def __init__(self, model: str) -> None:
        self._name = model
        self._model: Any = None
        self._busy = asyncio.Lock()

    async def transcribe(self, file: File) -> str:
        if find_spec("faster_whisper") is None:
            raise Refused(_NOT_SET_UP)
        async with self._busy:
            self._model = self._model or await asyncio.to_thread(self._load)
            return _heard(await asyncio.to_thread(self._listen, file))

    def _load(self) -> Any:
        from faster_whisper import WhisperModel

        try:
            return WhisperModel(self._name, device="cpu", compute_type="int8")
        except Exception as error:  # the hub and the runtime have no base class in common
            why = wording.shorten(str(error), 300)
            raise Refused(
                f"CHECKBACK_WHISPER_MODEL: {self._name} cannot be loaded: {why}"
            ) from None

    def _listen(self, file: File) -> str:
        try:
            # Without the filter for speech, Whisper finds words in silence.
            segments, _ = self._model.transcribe(str(file.path), vad_filter=True)
        # IndexError means that there is no sound track.
        except (ValueError, EOFError, OSError, IndexError):
            raise Refused("That is not a recording in a format that I can read.") from None
        return "".join(segment.text for segment in segments)


def _ending(file: File) -> str:
    known = _ENDINGS.get(file.media_type.partition(";")[0])
    return known or PurePath(file.name).suffix or mimetypes.guess_extension(file.media_type) or ""


def _heard(text: str) -> str:
    if not text.strip():
        raise Refused("I heard no words in that recording.")
    return text.strip()
