"""Checks of whatever the page shows: axe-core in both themes, and a walk with the Tab key."""

from pathlib import Path

from playwright.async_api import expect

from tests.support.programs import missing

_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_WALK = Path(__file__).with_name("keyboard.js")
_MOST_STOPS = 150
# Its defaults are WCAG 2.1 A and AA and its best practices. WCAG 2.2 adds the size of targets.
_EVERY_RULE = {"rules": {"target-size": {"enabled": True}}}
_COLOUR_RULES = {"runOnly": ["cat.color"], "rules": {"color-contrast-enhanced": {"enabled": False}}}
_VIOLATIONS = """async (options) => {
    const found = await axe.run({ ...options, preload: false, resultTypes: ["violations"] });
    return found.violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`));
}"""


class Audit:
    """Gathers `problems`, so that one run tells of them all."""

    def __init__(self, page):
        self.page = page
        self.problems = []

    @classmethod
    async def begin(cls, page):
        """Before the page is loaded."""
        if not _AXE.exists():
            missing("axe-core is not installed: run `make lint-page`")
        await page.add_init_script(path=_AXE)
        await page.add_init_script(path=_WALK)
        return cls(page)

    async def check(self, name):
        await expect(self.page.get_by_role("status", name="Loading")).to_have_count(0)
        # The themes differ only in their colours.
        for theme, rules in (("dark", _COLOUR_RULES), ("light", _EVERY_RULE)):
            await self.page.emulate_media(color_scheme=theme)
            found = await self.page.evaluate(_VIOLATIONS, rules)
            self.problems += [f"{name}, {theme}: {problem}" for problem in found]
        self.problems += [f"{name}: {problem}" for problem in await self._walk()]

    async def _walk(self):
        await self.page.evaluate("keyboardWalk.begin()")
        for _ in range(_MOST_STOPS):
            await self.page.keyboard.press("Tab")
            if await self.page.evaluate("keyboardWalk.step()"):
                return await self.page.evaluate("keyboardWalk.end()")
        return ["Tab does not come full circle"]
