"""Closed sets of states and reasons, a kind for each wait, and what agents remember."""

import re
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

revision = "0002"
down_revision = "0001"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
PAUSE_REASONS = (
    "question side_question turn_limit check_in_limit model_outage model_error place_closed "
    "approval"
)
END_REASONS = (
    "done failed blocked reported job_ended stopped cancelled_by_agent replaced agent_left "
    "requester_removed archived deleted unrecorded"
)


def upgrade() -> None:
    op.rename_table("seat", "participant")
    op.drop_index("ix_receipt_at", "receipt")
    op.rename_table("receipt", "handled_event")
    op.create_index("ix_handled_event_at", "handled_event", ["at"])
    op.alter_column("message", "receipts", new_column_name="sent_parts")
    conversations()
    turns()
    waits()
    jobs()
    schedules()
    unattended_waits()
    threads()
    callbacks()


def conversations() -> None:
    add("conversation", closed=sa.Text(), closed_at=sa.Float(), nudge_author_id=sa.Text())
    add("conversation", asked_at=sa.Float())
    op.alter_column("conversation", "told_of_limit", new_column_name="told")
    convert("conversation", "told", lambda people: [["limit", who] for who in people])


def turns() -> None:
    def stopped(stops: list[str]) -> dict[str, Any]:
        ids = [stop for stop in stops if re.fullmatch("[cj][0-9a-z]{11}", stop)]
        return {"everything": "" in stops, "ids": ids, "subjects": list(filter(None, stops))}

    op.alter_column("turn", "check_in_id", new_column_name="wait_id")
    op.alter_column("turn", "stops", new_column_name="stopped")
    add("turn", request_id=SERIAL, reported=sa.Boolean(), said=sa.JSON())
    convert("turn", "stopped", stopped)
    op.execute(
        """UPDATE turn SET reported = false, said = '[]',
        request_id = CASE WHEN cause IN ('person', 'schedule') THEN id END"""
    )
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    sequence = "FROM sqlite_sequence WHERE name = 'turn'"
    last_id = op.get_bind().scalar(sa.text(f"SELECT seq {sequence}")) if is_sqlite else None
    with op.batch_alter_table("turn", table_kwargs={"sqlite_autoincrement": True}) as table:
        require(table, "reported", "said")
        one_of(table, "turn", "status", "queued running done failed cancelled steered noted")
    if last_id:  # SQLite has copied the table, and buttons in chat may name deleted turns
        op.execute(f"DELETE {sequence}")
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('turn', {int(last_id)})")


def waits() -> None:
    for index in ("due", "probe", "conversation", "requester"):
        op.drop_index(f"check_in_{index}", "check_in")
    op.rename_table("check_in", "wait")
    op.alter_column("wait", "backup", new_column_name="fallback")
    add("wait", kind=sa.String(), request_id=SERIAL, pause_reason=sa.Text(), end_reason=sa.Text())
    add("wait", failures=sa.Integer(), failing_since=sa.Float())
    add("wait", finding=sa.Text(), bad_news=sa.Boolean())
    op.execute(
        """UPDATE wait SET failures = 0, bad_news = false,
        kind = CASE WHEN CAST(probe AS text) = '{}' THEN 'check_in' ELSE 'watch' END,
        request_id = (SELECT request_id FROM turn WHERE turn.id = wait.turn_id),
        pause_reason = CASE status WHEN 'put_off' THEN 'question' WHEN 'held' THEN 'turn_limit' END,
        end_reason = CASE WHEN status <> 'ended' THEN NULL
            WHEN ended_why = 'cancelled by the agent' THEN 'cancelled_by_agent'
            WHEN ended_why LIKE 'stopped by %' THEN 'stopped' ELSE 'unrecorded' END,
        status = CASE WHEN status IN ('put_off', 'held') THEN 'paused' ELSE status END"""
    )
    # A finding was kept only in its turn, and a snooze could withdraw that.
    found = (
        "FROM turn WHERE turn.wait_id = wait.id AND cause = 'watch' ORDER BY turn.id DESC LIMIT 1"
    )
    op.execute(
        f"""UPDATE wait SET finding = (SELECT text {found}), due_at = armed_at,
        bad_news = coalesce((SELECT bad_news {found}), false)
        WHERE kind = 'watch' AND probe_at IS NULL AND status <> 'ended'"""
    )
    with op.batch_alter_table("wait") as table:
        require(table, "kind", "failures", "bad_news")
        one_of(table, "wait", "status", "armed queued looking paused ended")
        reasons(table, "wait", "ended")
    partial_index("wait_due", "due_at", "status = 'armed'")
    partial_index("wait_retry", "due_at", "pause_reason IN ('model_outage', 'side_question')")
    partial_index("wait_probe", "probe_at", "probe_at IS NOT NULL")
    op.create_index("wait_conversation", "wait", ["conversation_id", "status"])
    op.create_index("wait_requester", "wait", ["requester_id", "status"])


def jobs() -> None:
    add("job", request_id=SERIAL, status=sa.Text(), end_reason=sa.Text())
    op.execute(
        """UPDATE job SET request_id = (SELECT request_id FROM turn WHERE turn.id = job.turn_id),
        status = CASE WHEN ended_at IS NOT NULL THEN 'ended' WHEN stopping THEN 'stopping'
            WHEN away_since IS NOT NULL THEN 'unreachable' ELSE 'running' END,
        end_reason = CASE WHEN ended_at IS NULL THEN NULL WHEN stopping THEN 'killed'
            WHEN exit_code IS NULL AND exit_signal IS NULL THEN 'lost' ELSE 'exited' END"""
    )
    with op.batch_alter_table("job") as table:
        table.drop_column("stopping")
        require(table, "status")
        one_of(table, "job", "status", "running unreachable stopping ended")
        one_of(table, "job", "end_reason", "exited killed lost")
        set_while(table, "job", "end_reason", "ended")
        set_while(table, "job", "ended_at", "ended")
    add("job", remote=sa.String())
    add_filled("job", "false", sent=sa.Boolean())
    add_filled("job", "''", away_cause=sa.Text())


def schedules() -> None:
    add("schedule", turn_id=SERIAL, pause_reason=sa.Text(), end_reason=sa.Text())
    op.execute(
        "UPDATE schedule SET status = 'paused', pause_reason = 'turn_limit' WHERE status = 'held'"
    )
    op.execute("UPDATE schedule SET end_reason = 'unrecorded' WHERE status = 'cancelled'")
    with op.batch_alter_table("schedule") as table:
        one_of(table, "schedule", "status", "armed paused fired cancelled")
        reasons(table, "schedule", "cancelled")


def unattended_waits() -> None:
    op.create_table(
        "allowance",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("conversation_id", sa.String(), sa.ForeignKey("conversation.id"), nullable=False),
        sa.Column("turn_id", SERIAL),
        sa.Column("wait_id", sa.String()),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("granted_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Float(), nullable=False),
    )
    op.create_index("ix_allowance_conversation_id", "allowance", ["conversation_id"])
    for table in ("turn", "wait", "schedule"):
        add(table, extended_until=sa.Float())
    add("participant", history_chars=sa.Integer())
    add("job", leftovers_of=sa.String())
    add_filled("participant", "0", history_turn=SERIAL, history_message=sa.Integer())
    op.drop_index("turn_history", "turn")
    op.create_index("turn_history", "turn", ["conversation_id", "id"])
    add_filled("conversation", "0", extra_turns=sa.Integer())
    add_filled("turn", "false", steered=sa.Boolean(), routine=sa.Boolean())
    add_filled("wait", "''", last_status=sa.Text(), seen_output=sa.Text())
    add_filled("ask", "''", request=sa.Text())
    add_filled("job", "false", inline=sa.Boolean(), read=sa.Boolean())
    add_filled("job", "0", left_running=sa.Integer())
    add_filled("job", "'[]'", arguments=sa.JSON())


def callbacks() -> None:
    op.create_table(
        "callback",
        sa.Column("wait_id", sa.Text(), primary_key=True),
        sa.Column("conversation_id", sa.String(), sa.ForeignKey("conversation.id"), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        *(sa.Column(name, sa.Float()) for name in ("every", "grace", "started_at", "reported_at")),
        sa.Column("output", sa.Text(), nullable=False),
        sa.Column("overdue", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_callback_conversation_id", "callback", ["conversation_id"])
    op.create_index("ix_callback_key", "callback", ["key"], unique=True)


def threads() -> None:
    add("turn", event_key=sa.Text(), sent_at=sa.Float(), not_before=sa.Float())
    add("participant", thread_read_to=sa.Float())
    add_filled("turn", "''", quoted=sa.Text())
    add_filled("person", "false", external=sa.Boolean())


def add_filled(table: str, value: str, **columns: sa.types.TypeEngine[Any]) -> None:
    for name, kind in columns.items():
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=sa.text(value)))


def add(table: str, **columns: sa.types.TypeEngine[Any]) -> None:
    for name, kind in columns.items():
        op.add_column(table, sa.Column(name, kind))


def convert(name: str, column: str, change: Callable[[Any], Any]) -> None:
    """Change a column of JSON lists. Nearly all are empty, and those go in one statement."""
    table = sa.table(name, sa.column("id"), sa.column(column, sa.JSON))
    connection, is_empty = op.get_bind(), sa.cast(table.c[column], sa.Text) == "[]"
    filled = connection.execute(sa.select(table).where(~is_empty)).all()
    connection.execute(table.update().where(is_empty).values({column: change([])}))
    for key, value in filled:
        connection.execute(table.update().where(table.c.id == key).values({column: change(value)}))


def require(table: BatchOperations, *columns: str) -> None:
    for column in columns:
        table.alter_column(column, nullable=False)


def reasons(table: BatchOperations, name: str, final_status: str) -> None:
    one_of(table, name, "pause_reason", PAUSE_REASONS)
    one_of(table, name, "end_reason", END_REASONS)
    set_while(table, name, "pause_reason", "paused")
    set_while(table, name, "end_reason", final_status)


def one_of(table: BatchOperations, name: str, column: str, values: str) -> None:
    listed = ", ".join(f"'{value}'" for value in values.split())
    table.create_check_constraint(f"{name}_{column}", f"{column} IN ({listed})")


def set_while(table: BatchOperations, name: str, column: str, status: str) -> None:
    same = f"({column} IS NOT NULL) = (status = '{status}')"
    table.create_check_constraint(f"{name}_{column}_while_{status}", same)


def partial_index(name: str, column: str, where: str) -> None:
    op.create_index(
        name, "wait", [column], sqlite_where=sa.text(where), postgresql_where=sa.text(where)
    )
