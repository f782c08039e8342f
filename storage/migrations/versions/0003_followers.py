"""Followers, quiet hours, the pings that are still to come, and who has spoken in a thread."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table in ("turn", "wait", "job", "schedule"):
        op.add_column(table, sa.Column("followers", sa.JSON()))
    shared = sa.text("followers IS NOT NULL")
    for table in ("wait", "schedule"):
        op.create_index(
            f"{table}_shared", table, ["status"], sqlite_where=shared, postgresql_where=shared
        )
    op.add_column("person", sa.Column("quiet_hours", sa.JSON()))
    op.add_column("conversation", sa.Column("voices", sa.JSON()))
    op.add_column("message", sa.Column("silent", sa.Boolean()))
    op.create_table(
        "pending_ping",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("conversation_id", sa.String(), sa.ForeignKey("conversation.id"), nullable=False),
        sa.Column("message_number", sa.Integer(), nullable=False),
        sa.Column("subject_id", sa.String()),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Float(), nullable=False),
        sa.CheckConstraint("kind IN ('held', 'again', 'second_person')", name="pending_ping_kind"),
    )
    for column in ("conversation_id", "person_id", "due_at"):
        op.create_index(f"ix_pending_ping_{column}", "pending_ping", [column])
