"""The wording of what reaches the agent, so that it is the same on every service."""

from core.ports.bridge import Quote


def author(name: str, *, is_bot: bool) -> str:
    return f"{name} (bot)" if is_bot else name


def forwarded(quote: Quote) -> str:
    return f"Forwarded from {quote.author or 'someone'}: {quote.text}"


def link(label: str, address: str | None) -> str:
    if not address or label == address:
        return label
    return f"{label} ({address})" if label else address


def lines(*pieces: str | None) -> str:
    return "\n".join(filter(None, pieces))
