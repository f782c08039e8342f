"""A Slack message as people read it, and the limits that Slack puts on one."""

import json
import re

from tests.support.chat import GROUP

TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
CODE = re.compile(r"```\n?(.+?)\n?```|`(?!\u200b)([^`\n]+)`", re.DOTALL)
EMPHASIS = re.compile(r"(?<!\w)([*_~])(?![\s\u200b])([^\n]+?)(?<!\s)\1(?!\w)")


class Refused(Exception):
    """An `ok: false` reply. With a `why`, it is the bot's fault."""

    def __init__(self, code, why=""):
        self.code, self.why = code, why


def require(holds, code, why=""):
    if not holds:
        raise Refused(code, why)


def unescape(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def sized(value, most, what):
    require(0 < len(value) <= most, "invalid_blocks", f"{what} has length {len(value)}")
    return value


class Reading:
    """`names` maps people's ids to their names. Raises `Refused` for what Slack would not take."""

    def __init__(self, text, blocks, names):
        self._names = names
        self.pinged = []
        self.buttons = {}  # labels by action id
        require(len(text.encode()) <= 4000, "msg_too_long", "text is over 4000 bytes")
        size = len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")))
        require(size <= 13_000, "msg_blocks_too_long", f"the blocks have {size} characters")
        plain = self._mrkdwn(text)
        by_text, self.pinged = self.pinged, []
        self.text = self._lines(sized(blocks, 50, "blocks")) if blocks else plain
        # A mention counts in either form, but only once for both.
        self.pinged += [who for who in by_text if who not in self.pinged]

    def _lines(self, nodes):
        return "\n".join(filter(None, map(self._read, nodes)))

    def _read(self, node):
        return getattr(self, f"_read_{node['type']}", self._unknown)(node)

    def _unknown(self, node):
        raise Refused("invalid_blocks", f"no such type: {node['type']}")

    def _read_section(self, node):
        return self._read(node["text"])

    def _read_context(self, node):
        return self._lines(sized(node["elements"], 10, "context"))

    def _read_container(self, node):
        title = sized(node["title"]["text"], 150, "title")
        return f"{title}\n{self._lines(sized(node['child_blocks'], 10, 'container'))}"

    def _read_actions(self, node):
        for button in sized(node["elements"], 25, "actions"):
            action = sized(button["action_id"], 255, "action_id")
            require(action not in self.buttons, "invalid_blocks", f"{action} is used twice")
            self.buttons[action] = sized(button["text"]["text"], 75, "label")
        return ""

    def _read_mrkdwn(self, node):
        if not node.get("verbatim") and re.search(r"@(here|channel|everyone)\b", node["text"]):
            self.pinged.append(GROUP)
        return self._mrkdwn(sized(node["text"], 3000, "mrkdwn"))

    def _read_rich_text(self, node):
        return self._lines(sized(node["elements"], 1000, "rich text"))

    def _read_rich_text_section(self, node):
        return "".join(map(self._read, sized(node["elements"], 1000, "rich text section")))

    _read_rich_text_quote = _read_rich_text_preformatted = _read_rich_text_section

    def _read_text(self, node):
        return sized(node["text"], 4000, "text")

    def _read_link(self, node):
        return node.get("text", node["url"])

    def _read_date(self, node):
        return node["fallback"]

    def _read_user(self, node):
        self.pinged.append(node["user_id"])
        return f"@{self._names.get(node['user_id'], node['user_id'])}"

    def _mrkdwn(self, text):
        literals = []

        def keep(literal):
            literals.append(literal)
            return f"\0{len(literals) - 1}\0"

        def restore(text):
            return re.sub(r"\0(\d+)\0", lambda found: literals[int(found[1])], text)

        text = TOKEN.sub(lambda found: keep(self._token(*found.groups())), text)  # live in code too
        text = CODE.sub(lambda found: keep(restore(found[1] or found[2])), text)
        for _ in "*_~":
            text = EMPHASIS.sub(r"\2", text)
        return unescape(restore(re.sub(r"(?m)^> ?|\u200b", "", text)))

    def _token(self, target, label):
        if target.startswith("@"):
            return self._read_user({"user_id": target[1:]})
        if target.startswith("!") and not target.startswith("!date^"):
            self.pinged.append(GROUP)
        return label or target
