"""A long paste, which Slack sends as several messages."""

from bridges.slack.wire import Message

_LONG = 3500  # Slack cuts near 4,000 characters, at a line break if it can
_GAP_SECONDS = 2


def may_be_cut(message: Message) -> bool:
    return len(message.text) >= _LONG


class Pastes:
    """Outside a thread each piece is a root of its own, and only the first mentions the bot."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str | None], Message] = {}  # by channel and person

    def note(self, channel: str, message: Message) -> None:
        if may_be_cut(message):
            self._latest[channel, message.user] = message

    def continued(self, channel: str, message: Message) -> Message:
        """If it is the next piece of a paste, the message as a reply in that one's thread."""
        piece = self._latest.get((channel, message.user))
        if piece and not message.thread_ts and 0 < message.moment - piece.moment <= _GAP_SECONDS:
            return message.model_copy(update={"thread_ts": piece.root})
        return message
