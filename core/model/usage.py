"""What models have used and cost: noting each request, and adding them up."""

from collections.abc import Callable
from dataclasses import replace

from core.model import agents, budgets, calendar, people
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.cost_views import Period, Share, Spent, Usage
from core.ports.runner import TokensUsed
from storage.queries.charges import Grouping, Selection
from storage.states import Cause
from storage.tables import Charge, Job, Schedule, Turn, Wait
from storage.transaction import Transaction

_MOST_TOKENS = 10**9  # a server that reports nonsense must not overflow a column


def record(here: Conversation, turn: Turn, used: TokensUsed) -> None:
    counts = (used.input, used.output, used.cached, used.cache_written)
    tokens_in, tokens_out, cached, written = (min(max(0, n), _MOST_TOKENS) for n in counts)
    charge = Charge(
        at=here.now,
        conversation_id=here.id,
        turn_id=turn.id,
        person_id=turn.requester_id,
        agent_id=turn.agent_id,
        subject_id=turn.wait_id or turn.schedule_id or _about_job(here, turn.job_id),
        automatic=turn.cause != Cause.PERSON,
        model=used.model or agents.model_name(agents.agent(here, turn.agent_id)),
        tokens_in=tokens_in,
        tokens_out=tokens_out,
        tokens_cached=cached,
        tokens_cache_written=written,
        cost=used.cost and max(0.0, used.cost),
    )
    here.tx.charges.add(charge)
    here.ctx.metrics.charged(here.tx, charge)


def report(
    ctx: Context,
    tx: Transaction,
    selection: Selection,
    most: int | None,
    *,
    budgets_of: str | None = None,
) -> Usage:
    """`most` bounds each list of shares. With a person, only their budgets are shown."""
    by_people, automatic, total = (
        _total(tx, replace(selection, automatic=automatic)) for automatic in (False, True, None)
    )
    return Usage(
        by_people=by_people,
        automatic=automatic,
        total=total,
        today=_with_free_turns(tx, selection, calendar.today(ctx), most),
        month=_with_free_turns(tx, selection, calendar.this_month(ctx), most),
        zone=ctx.rules.usage_zone,
        budgets=budgets.views(ctx, tx, budgets_of or selection.person_id),
    )


def period(tx: Transaction, selection: Selection, span: calendar.Span, most: int | None) -> Period:
    within = replace(selection, since=span.since, until=span.until)

    def shares(grouping: Grouping, name: Callable[[str], str]) -> list[Share]:
        found = tx.charges.by(grouping, within, most)
        return [Share.of(spent, id=key, name=name(key)) for key, spent in found.items()]

    return Period(
        since=span.since,
        until=span.until,
        total=Spent.of(tx.charges.total(within)),
        by_person=shares("person_id", lambda key: people.name_of(tx, key)),
        by_agent=shares("agent_id", str),
        by_model=shares("model", lambda key: key or "not recorded"),
        by_wait=shares("subject_id", lambda key: _subject(tx, key)),
    )


def _with_free_turns(
    tx: Transaction, selection: Selection, span: calendar.Span, most: int | None
) -> Period:
    """A period whose total also counts turns that used no tokens, as the all-time total does.

    This is slower, so the metrics do not use it.
    """
    total = _total(tx, replace(selection, since=span.since, until=span.until))
    return period(tx, selection, span, most).model_copy(update={"total": total})


def _total(tx: Transaction, selection: Selection) -> Spent:
    spent = tx.charges.total(selection)
    return Spent.of(spent, turns=spent.turns + tx.charges.count_free_turns(selection))


def _about_job(here: Conversation, job_id: str | None) -> str | None:
    """The id to charge a job's exit report to: the latest wait on that job, or else the job."""
    return job_id and (here.tx.waits.latest_on_job(here.id, job_id) or job_id)


def _subject(tx: Transaction, key: str) -> str:
    match tx.get(Wait, key) or tx.get(Schedule, key) or tx.get(Job, key):
        case Wait(waiting_on=words) | Schedule(text=words) | Job(command=words):
            return words
    return ""
