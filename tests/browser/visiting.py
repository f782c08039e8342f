"""A real Chromium on the page, as a phone or as a desktop."""

import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect
from sqlalchemy import insert

from core.model.conversation import write_in
from storage.tables import Message
from tests.support.programs import missing

SIZES = {
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}
TIMEOUT_MS = 30_000
PIXEL = (  # a PNG
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SPILLS = """[document.documentElement, ...document.querySelectorAll(".scroller")]
    .some((element) => element.scrollWidth > element.clientWidth)"""
FILES_STORED = """new Promise((resolve) => {
    indexedDB.open("checkback").onsuccess = ({ target }) => {
        const count = target.result.transaction("files").objectStore("files").count();
        count.onsuccess = () => resolve(count.result);
    };
})"""

in_the_browsers_loop = pytest.mark.asyncio(loop_scope="session")
on_both_sizes = pytest.mark.parametrize("size", SIZES)
on_a_phone = pytest.mark.parametrize("size", ["phone"])

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--use-fake-device-for-media-stream"),
    # For the tests' nginx. A context can be told the same, but then it gets no service worker.
    "--ignore-certificate-errors",
]


@asynccontextmanager
async def chromium():
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        missing("Chromium is not on PATH")
    expect.set_options(timeout=TIMEOUT_MS)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=path, args=_FLAGS)


async def fill_with_notes(api, count):
    """A new conversation of "note 1." and so on, stored in one transaction."""
    chat = await api.new_chat()

    def write(here):
        here.row.last_message = count
        note = Message(conversation_id=here.id, kind="reply", created_at=here.now)
        same = {name: getattr(note, name) for name in Message.model_fields}
        rows = [same | {"number": n, "text": f"It is **note {n}.**"} for n in range(1, count + 1)]
        here.tx.session.connection().execute(insert(Message), rows)

    await write_in(api.service.engine.ctx, chat.rpartition("/")[2], write)
    return chat


class Visit:
    """One device's tab. `faults` holds its uncaught errors and breaches of the page's policy."""

    def __init__(self, page):
        self.page = page
        self.faults = []
        self.requests = []
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note_breach)
        page.on("request", lambda request: self.requests.append(request.url))
        self.box = page.get_by_role("textbox", name="Message", exact=True)
        self.main = page.get_by_role("main")
        self.sheet = page.get_by_role("dialog").last
        self.messages = page.locator(".messages > article")
        self.writing = page.get_by_role("article", name="Reply in progress")

    @classmethod
    async def begin(cls, browser, size, **options):
        context = await browser.new_context(
            **SIZES[size],
            **{
                "locale": "en-GB",
                "timezone_id": "Europe/Berlin",
                "reduced_motion": "reduce",
                "service_workers": "block",
                "permissions": ["microphone", "clipboard-read", "clipboard-write"],
                **options,
            },
        )
        context.set_default_timeout(TIMEOUT_MS)
        return cls(await context.new_page())

    async def sign_in(self, api):
        self.api = api
        link = (await api.post("/api/links"))["url"]
        self.url = link.partition("/#")[0]
        await self.page.goto(link)
        await expect(self.page.get_by_role("heading", name="Home")).to_be_visible()

    async def go(self, place):
        await self.page.goto(f"{self.url}/#/{place}")

    async def open(self, chat=None):
        """Open a conversation by its path in the API, or a new one, and give that path."""
        chat = chat or await self.api.new_chat()
        await self.go(f"chat/{chat.rpartition('/')[2]}")
        await expect(self.page.get_by_role("region", name="Messages")).to_be_visible()
        return chat

    async def say(self, text):
        await self.box.fill(text)
        await self.press("Send")

    async def attach(self, source, files):
        await self.press("Attach")
        async with self.page.expect_file_chooser() as chooser:
            await self.press(source)
        await (await chooser.value).set_files(files)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    async def press(self, name, within=None):
        await self.button(name, within).click()

    def message(self, words):
        return self.messages.filter(has_text=words)

    async def sees(self, words, within=None):
        found = (within or self.main).get_by_text(words).filter(visible=True)
        await expect(found.first).to_be_visible()

    async def spills_sideways(self):
        return await self.page.evaluate(SPILLS)

    def _note_breach(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)
