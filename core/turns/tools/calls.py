"""What a tool is, and how one call of it reaches the database."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from core.model import asks
from core.model.conversation import Room
from core.ports.runner import Agent
from core.turns.live import LiveTurn
from storage.tables import Ask, Step, Turn


class Arguments(BaseModel):
    """A tool's arguments. A subclass's docstring is the tool's description."""

    model_config = ConfigDict(
        str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


ArgumentsT = TypeVar("ArgumentsT", bound=Arguments)


@dataclass(frozen=True, slots=True)
class Call:
    live: LiveTurn
    agent: Agent
    tool: str
    arguments: Mapping[str, Any]

    @property
    def identity(self) -> dict[str, Any]:
        return {"tool": self.tool, "arguments": dict(self.arguments)}

    async def commit(self, work: Callable[[Room, Turn], str], *, failed: bool = False) -> str:
        """Do the tool's work and note that it ran, together, so that a crash repeats neither."""

        def recorded(room: Room, turn: Turn) -> str:
            secrets = room.ctx.secrets
            result = secrets.redact(work(room, turn))
            step = {"tool": self.tool, "arguments": secrets.redact_json(self.arguments)}
            room.tx.add(
                Step(conversation_id=room.id, turn_id=turn.id, result=result, failed=failed, **step)
            )
            for asked in self.asked_before(room, turn):
                asked.call = {}
            return result

        return await self.live.write(recorded)

    def asked_before(self, room: Room, turn: Turn) -> Sequence[Ask]:
        """What this call has put to people and not yet acted on, even before a restart."""
        return [asked for asked in asks.of_turn(room, turn) if asked.call == self.identity]


@dataclass(frozen=True)
class ToolSpec(Generic[ArgumentsT]):
    name: str
    arguments: type[ArgumentsT]
    act: Callable[[Call, ArgumentsT], Awaitable[str]]  # raises `Refused` for an error result


def in_one_step(
    work: Callable[[Room, Turn, ArgumentsT], str],
) -> Callable[[Call, ArgumentsT], Awaitable[str]]:
    return lambda call, arguments: call.commit(lambda room, turn: work(room, turn, arguments))
