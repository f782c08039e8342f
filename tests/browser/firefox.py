"""The system's Firefox, driven by Mozilla's Marionette client, since Playwright cannot drive it."""

import asyncio
import shutil
import socket
from contextlib import asynccontextmanager, suppress

from marionette_driver import By, errors
from marionette_driver.marionette import Marionette

from tests.support.programs import missing
from tests.support.waiting import until

_PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "ui.prefersReducedMotion": 1,
    "ui.systemUsesDarkTheme": 1,
    # With no screen it finds no mouse. 6 stands for one that is fine and can hover.
    "ui.primaryPointerCapabilities": 6,
    "ui.allPointerCapabilities": 6,
    "devtools.console.stdout.content": True,  # the page's errors go to the log
}
_REDRAWN = (
    errors.NoSuchElementException,
    errors.StaleElementException,
    errors.ElementClickInterceptedException,
    errors.ElementNotInteractableException,
)


@asynccontextmanager
async def firefox(folder):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        missing("Firefox is not on PATH")
    folder.mkdir()
    log = folder / "firefox.log"
    # Loopback takes no proxy. All that Firefox would fetch from elsewhere ends at this closed port.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = {"type": 1, "failover_direct": False, "allow_bypass": False}
        for scheme in ("http", "ssl"):
            proxy |= {scheme: "127.0.0.1", f"{scheme}_port": closed.getsockname()[1]}
        driver = await asyncio.to_thread(
            Marionette,
            bin=path,
            app="fxdesktop",
            port=0,
            headless=True,
            workspace=str(folder),
            gecko_log=str(log),
            prefs=_PREFERENCES | {f"network.proxy.{name}": value for name, value in proxy.items()},
        )
        try:
            await asyncio.to_thread(driver.start_session, {"acceptInsecureCerts": True})
            yield Tab(driver, log)
        finally:
            await asyncio.to_thread(driver.cleanup)


class Tab:
    """The client blocks, and the service is in this event loop, so each call takes a thread."""

    def __init__(self, driver, log):
        self._driver = driver
        self._log = log

    async def go(self, url):
        await asyncio.to_thread(self._driver.navigate, url)

    async def reload(self):
        await asyncio.to_thread(self._driver.refresh)

    async def evaluate(self, expression):
        script = f"return {expression}"
        return await asyncio.to_thread(self._driver.execute_script, script, sandbox=None)

    async def sees(self, words, within="body"):
        await self._on(By.CSS_SELECTOR, within, lambda element: words in element.text)

    async def press(self, name):
        """The last button, link or label of this name."""
        named = f"[normalize-space()='{name}' or @aria-label='{name}']"
        path = f"(//*[self::button or self::a or self::label]{named})[last()]"
        await self._on(By.XPATH, path, lambda element: element.click() or True)

    async def type(self, selector, *keys):
        await self._on(By.CSS_SELECTOR, selector, lambda element: element.send_keys(*keys) or True)

    async def attach(self, path):
        """Marionette fills a file input only if it is in the document, and opens no chooser."""
        await self.evaluate(
            "void (HTMLInputElement.prototype.click = function () { document.body.append(this) })"
        )
        await self.press("Attach")
        await self.press("Files")
        await self.type("body > input", str(path))
        await self.evaluate("document.querySelector('body > input').remove()")

    def faults(self, origin):
        lines = self._log.read_text(errors="replace").splitlines()
        return [line for line in lines if "error" in line.lower() and origin in line]

    async def _on(self, by, target, act):
        def attempt():
            with suppress(*_REDRAWN):
                return act(self._driver.find_element(by, target))

        try:
            await until(lambda: asyncio.to_thread(attempt))
        except TimeoutError as error:
            error.add_note(f"The page reads:\n{await self.evaluate('document.body.innerText')}")
            raise
