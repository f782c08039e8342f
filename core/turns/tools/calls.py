"""What a tool is, and how one call of it reaches the database."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from core.model.conversation import Conversation
from core.ports.runner import Agent, ToolResult
from core.turns.live import LiveTurn
from storage.tables import Ask, Step, Turn


class Arguments(BaseModel):
    """A tool's arguments. A subclass's docstring is the tool's description."""

    model_config = ConfigDict(
        str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


Host = Annotated[
    str | None, Field(max_length=200, description="Another machine. Leave out for this one.")
]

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

    async def commit(
        self, work: Callable[[Conversation, Turn], str], *, failed: bool = False
    ) -> str:
        """Do the tool's work and note that it ran, together, so that a crash repeats neither."""

        def recorded(here: Conversation, turn: Turn) -> str:
            result = work(here, turn)
            here.tx.add(
                Step(
                    conversation_id=here.id,
                    turn_id=turn.id,
                    tool=self.tool,
                    arguments=dict(self.arguments),
                    result=result,
                    failed=failed,
                )
            )
            for asked in self.asked_before(here, turn):
                asked.call = {}
            return result

        return await self.live.write(recorded)

    def asked_before(self, here: Conversation, turn: Turn) -> Sequence[Ask]:
        """What this call has put to people and not yet acted on, even before a restart."""
        return [asked for asked in here.tx.asks.of_turn(turn.id) if asked.call == self.identity]


@dataclass(frozen=True)
class ToolSpec(Generic[ArgumentsT]):
    name: str
    arguments: type[ArgumentsT]
    act: Callable[[Call, ArgumentsT], Awaitable[str | ToolResult]]  # raises `Refused` for an error
    is_of_use: Callable[[LiveTurn], Awaitable[bool]] | None = None


def in_one_step(
    work: Callable[[Conversation, Turn, ArgumentsT], str],
) -> Callable[[Call, ArgumentsT], Awaitable[str]]:
    return lambda call, arguments: call.commit(lambda here, turn: work(here, turn, arguments))
