"""What models have cost, a pause for a budget, and the audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TOKENS = ("tokens_in", "tokens_out", "tokens_cached", "tokens_cache_written")
PAUSE_REASONS = (
    "'question', 'side_question', 'turn_limit', 'check_in_limit', 'model_outage', 'model_error', "
    "'place_closed', 'approval', 'budget'"
)


def upgrade() -> None:
    charges()
    audit_trail()
    for name in ("wait", "schedule"):
        with op.batch_alter_table(name) as table:
            check = f"{name}_pause_reason"
            table.drop_constraint(check, type_="check")
            table.create_check_constraint(check, f"pause_reason IN ({PAUSE_REASONS})")


def charges() -> None:
    op.create_table(
        "charge",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("turn_id", SERIAL, nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("agent_id", sa.String(), nullable=False),
        sa.Column("subject_id", sa.String()),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in TOKENS),
        sa.Column("cost", sa.Float()),
    )
    for column in ("at", "conversation_id", "turn_id", "subject_id"):
        op.create_index(f"ix_charge_{column}", "charge", [column])
    # A turn did not keep its model, so what it used has no price.
    op.execute(
        f"""INSERT INTO charge (at, conversation_id, turn_id, person_id, agent_id, subject_id,
            automatic, model, {", ".join(TOKENS)})
        SELECT coalesce(ended_at, started_at, created_at), conversation_id, id, requester_id,
            agent_id, coalesce(wait_id, schedule_id, job_id), cause <> 'person', '',
            tokens_in, tokens_out, 0, 0
        FROM turn WHERE tokens_in > 0 OR tokens_out > 0 ORDER BY id"""
    )
    op.drop_column("turn", "tokens_in")
    op.drop_column("turn", "tokens_out")


def audit_trail() -> None:
    op.create_table(
        "audit_entry",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("person_name", sa.Text(), nullable=False),
        sa.Column("agent_id", sa.String()),
        sa.Column("conversation_id", sa.String()),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("subject_id", sa.Text()),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("approval", sa.Text(), nullable=False),
        sa.Column("approver_id", sa.Text()),
    )
    for column in ("at", "conversation_id", "subject_id"):
        op.create_index(f"ix_audit_entry_{column}", "audit_entry", [column])
    op.add_column("ask", sa.Column("answered_by", sa.Text()))
