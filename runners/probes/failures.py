"""Why a look could not be taken. The message is written for the person who waits."""


class Broken(Exception):
    """The probe cannot do its work, and somebody should know."""


class Unanswered(Broken):
    """The server refused the connection, dropped it or took too long: it may only be down."""
