"""Refusals whose text is written for the person or agent who asked."""


class Refused(Exception):
    """The request cannot be met, and the message says why. Nothing was changed."""


class NotFound(Refused):
    """What the request names does not exist."""


class NotAllowed(Refused):
    """The person lacks the right."""


class OverLimit(Refused):
    """A stated limit is in the way."""
