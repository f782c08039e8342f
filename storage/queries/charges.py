from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Executable, case, distinct, exists, insert, select
from sqlmodel import col, func, update

from storage.queries.base import Queries
from storage.states import Cause
from storage.tables import Charge, Turn

Grouping = Literal["person_id", "agent_id", "subject_id", "model"]

_INSERT = insert(Charge)
_TOKENS = col(Charge.tokens_in) + col(Charge.tokens_out)
_COUNTS = (
    func.count(distinct(col(Charge.turn_id))),
    func.sum(Charge.tokens_in),
    func.sum(Charge.tokens_out),
    func.sum(Charge.tokens_cached),
    func.sum(Charge.tokens_cache_written),
    func.sum(case((col(Charge.cost).is_(None), _TOKENS), else_=0)),
)
_COST = func.sum(Charge.cost)


class Sum(NamedTuple):
    cost: float | None  # None if nothing had a price
    turns: int
    tokens_in: int
    tokens_out: int
    tokens_cached: int
    tokens_cache_written: int
    tokens_unpriced: int


@dataclass(frozen=True, slots=True)
class Selection:
    """Whatever is None selects all."""

    since: float | None = None
    until: float | None = None
    conversation_ids: Collection[str] | None = None
    person_id: str | None = None
    agent_id: str | None = None
    subject_id: str | None = None
    automatic: bool | None = None
    subject_ids: Collection[str] | None = None


class Charges(Queries):
    @cached_property
    def _new(self) -> list[Charge]:
        return []

    def add(self, charge: Charge) -> None:
        """Nobody needs a charge's id, so those of a transaction can share one INSERT."""
        self._new.append(charge)

    def flush(self) -> None:
        if self._new:
            values = [
                {name: value for name, value in charge if name != "id"} for charge in self._new
            ]
            self._tx.session.connection().execute(_INSERT, values)
            self._new.clear()

    def total(self, selection: Selection) -> Sum:
        return _sum(*self._rows(select(_COST, *_COUNTS).where(*_conditions(selection)))[0])

    def by(
        self, grouping: Grouping, selection: Selection, most: int | None = None
    ) -> dict[str, Sum]:
        """The dearest first."""
        key = getattr(Charge, grouping)
        query = select(key, _COST, *_COUNTS).where(key.is_not(None), *_conditions(selection))
        order = func.coalesce(_COST, 0).desc(), func.sum(_TOKENS).desc(), key
        rows = self._rows(query.group_by(key).order_by(*order).limit(most))
        return {name: _sum(*sums) for name, *sums in rows}

    def count_free_turns(self, selection: Selection) -> int:
        """Those that ran and used no tokens, such as the built-in agent's."""
        self.flush()
        ids, is_automatic = selection.conversation_ids, col(Turn.cause) != Cause.PERSON
        subject = func.coalesce(Turn.wait_id, Turn.schedule_id, Turn.job_id)
        return self._tx.count(
            Turn,
            Turn.claims > 0,
            ~exists().where(col(Charge.turn_id) == Turn.id),
            selection.since is None or col(Turn.started_at) >= selection.since,
            selection.until is None or col(Turn.started_at) < selection.until,
            ids is None or col(Turn.conversation_id).in_(ids),
            selection.person_id is None or Turn.requester_id == selection.person_id,
            selection.agent_id is None or Turn.agent_id == selection.agent_id,
            selection.subject_id is None or subject == selection.subject_id,
            selection.automatic is None or (is_automatic if selection.automatic else ~is_automatic),
        )

    def move(self, subject_id: str, heir_id: str) -> None:
        self.flush()
        theirs = update(Charge).where(col(Charge.subject_id) == subject_id)
        self._tx.session.exec(theirs.values(subject_id=heir_id))

    def _rows(self, query: Executable) -> list[Any]:
        self.flush()
        return list(self._tx.session.execute(query))


def _conditions(selection: Selection) -> list[ColumnElement[bool]]:
    ids = selection.conversation_ids
    wanted = [
        selection.since is None or Charge.at >= selection.since,
        selection.until is None or Charge.at < selection.until,
        ids is None or col(Charge.conversation_id).in_(ids),
        selection.subject_ids is None or col(Charge.subject_id).in_(selection.subject_ids),
        *(
            getattr(Charge, name) == value
            for name in ("person_id", "agent_id", "subject_id", "automatic")
            if (value := getattr(selection, name)) is not None
        ),
    ]
    return [condition for condition in wanted if isinstance(condition, ColumnElement)]


def _sum(cost: float | None, *counts: int | None) -> Sum:
    """The cost is rounded, so that ten dimes reach a budget of a dollar."""
    return Sum(cost and round(cost, 9), *(count or 0 for count in counts))
