"""Why a look could not be taken. The message is written for the person who waits."""


class Broken(Exception):
    """The probe cannot do its work, and somebody should know."""

    not_before: float | None = None  # as in `Reading`


class Outage(Broken):
    """The cause usually passes by itself, so it is reported only if it lasts."""


class Unanswered(Outage):
    """The server refused the connection, dropped it or took too long: it may only be down."""
