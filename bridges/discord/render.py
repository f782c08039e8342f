"""A `Post` as Discord messages."""

from dataclasses import dataclass, replace

from bridges.attachments import has_words
from bridges.discord.dialects import DiscordMarkdown
from bridges.markup import Fence, compose, pinged, split, utf16_length
from core.ports.bridge import Attachment, Button, Post

MAX_CONTENT = 2000
MAX_UPLOAD_BYTES = 10 * 2**20


@dataclass(frozen=True, slots=True)
class Part:
    content: str
    pings: tuple[str, ...] = ()  # the only mentions that Discord is allowed to act on
    buttons: tuple[Button, ...] = ()
    notify: bool = False
    file: Attachment | None = None  # `content` is then sent only if the file cannot be


_DIALECT = DiscordMarkdown()


def render(post: Post) -> list[Part]:
    words = _words(post) if has_words(post) else []
    first, *rest = *words, *map(_file, post.files)
    return [replace(first, notify=post.notify), *rest]


def _file(file: Attachment) -> Part:
    instead = _words(Post(file.instead))[0]
    return replace(instead, file=file) if file.size <= MAX_UPLOAD_BYTES else instead


def _words(post: Post) -> list[Part]:
    # Code stays out of quotations, whose marks would be copied along with it.
    blocks = [replace(b, quoted=False) if isinstance(b, Fence) else b for b in compose(post)]
    runs = split(blocks, lambda run: utf16_length(_DIALECT.write(run)) <= MAX_CONTENT)
    *earlier, last = (Part(_DIALECT.write(run), pinged(run)) for run in runs)
    return [*earlier, replace(last, buttons=post.buttons)]


def thread_starter(name: str, asked_at: float) -> Part:
    """The time tells two equal requests apart, should one have to be found in history."""
    return Part(f"{_DIALECT.escape(name)}\n-# /checkin at <t:{asked_at:.0f}:T>")
