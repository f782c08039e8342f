"""How much of the service a process runs."""

from enum import Enum, auto


class Mode(Enum):
    DESK = auto()  # the API on the database, and no engine
    SEND = auto()  # the engine too; it posts to chat platforms, and takes nothing from them
    LISTEN = auto()  # everything, for the length of a command
    SERVE = auto()  # everything, for good
