"""One query for many callers."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

AskT = TypeVar("AskT")
AnswerT = TypeVar("AnswerT")

_MOST = 500  # a statement takes only so many parameters


class Gathered(Generic[AskT, AnswerT]):
    """Whatever is asked while `work` runs goes into its next run, so nobody waits for company.

    `work` answers in the order of asking. If it raises, so does every call that it was given.
    """

    def __init__(self, work: Callable[[Sequence[AskT]], Awaitable[Sequence[AnswerT]]]) -> None:
        self._work = work
        self._waiting: list[tuple[AskT, asyncio.Future[AnswerT]]] = []
        self._working: asyncio.Task[None] | None = None

    async def __call__(self, ask: AskT) -> AnswerT:
        answer: asyncio.Future[AnswerT] = asyncio.get_running_loop().create_future()
        self._waiting.append((ask, answer))
        if self._working is None:
            self._working = asyncio.create_task(self._answer_waiting())
        return await answer

    async def _answer_waiting(self) -> None:
        try:
            while self._waiting:
                batch, self._waiting = self._waiting[:_MOST], self._waiting[_MOST:]
                if wanted := [(ask, answer) for ask, answer in batch if not answer.cancelled()]:
                    await self._answer(*zip(*wanted, strict=True))
        finally:
            self._working = None

    async def _answer(
        self, asks: Sequence[AskT], answers: Sequence[asyncio.Future[AnswerT]]
    ) -> None:
        try:
            for answer, found in zip(answers, await self._work(asks), strict=True):
                if not answer.done():
                    answer.set_result(found)
        except Exception as error:
            for answer in answers:
                if not answer.done():
                    answer.set_exception(error)
