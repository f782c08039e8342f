"""The manual, held to the product."""

import re
from pathlib import Path

import pytest

from checkback.platforms import PLATFORMS
from checkback.settings import Settings
from core.inbound.commands.table import COMMANDS
from core.turns.tools.toolbox import TOOLS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_example_env_has_every_setting_with_its_default():
    shown = dict(re.findall(r"(?m)^# ([A-Z_]+)=(.*)", (ROOT / ".env.example").read_text()))
    for settings in (Settings, *(platform.settings for platform in PLATFORMS.values())):
        for name, field in settings.model_fields.items():
            variable = field.validation_alias or f"{settings.model_config['env_prefix']}{name}"
            value = shown[variable.upper()]
            if isinstance(field.default, str | int | float):
                assert value == str(field.default), name


def test_guarantees_name_tests_that_exist():
    tests = "\n".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    named = re.findall(r"`([Tt]est\w+)`", (ROOT / "docs/guarantees.md").read_text())
    assert len(named) >= 7
    assert [name for name in named if not re.search(rf"(def|class) {name}\b", tests)] == []


@pytest.mark.parametrize(("page", "names"), [("chat.md", COMMANDS), ("check-ins.md", TOOLS)])
def test_every_chat_command_and_tool_is_documented(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", linked.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
