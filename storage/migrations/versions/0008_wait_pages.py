"""The progress of runs over time, unread messages, and the searched form of every message."""

import sqlalchemy as sa
from alembic import op

from storage.folding import for_search

revision = "0008"
down_revision = "0007"

_BATCH = 1000


def upgrade() -> None:
    op.create_table(
        "progress_curve",
        sa.Column("subject_id", sa.Text(), primary_key=True),
        sa.Column("conversation_id", sa.String(), sa.ForeignKey("conversation.id"), nullable=False),
        sa.Column("series", sa.String()),
        sa.Column("started_at", sa.Float(), nullable=False),
        sa.Column("points", sa.JSON(), nullable=False),
        sa.Column("first_estimate", sa.Float()),
        sa.Column("estimate", sa.Float()),
    )
    op.create_index("ix_progress_curve_conversation_id", "progress_curve", ["conversation_id"])
    op.add_column("duration", sa.Column("subject_id", sa.String()))
    op.add_column("duration", sa.Column("ended_at", sa.Float()))
    op.add_column("conversation", sa.Column("unread", sa.JSON()))
    op.add_column("message", sa.Column("searched", sa.Text()))
    _fold_messages()


def _fold_messages() -> None:
    names = ("conversation_id", "number", "text", "searched")
    message = sa.table("message", *map(sa.column, names), sa.column("files", sa.JSON()))
    key = message.c.conversation_id, message.c.number
    batch = sa.select(*key, message.c.text, message.c.files).order_by(*key).limit(_BATCH)
    update = message.update().where(key[0] == sa.bindparam("c"), key[1] == sa.bindparam("n"))
    connection = op.get_bind()
    rows = connection.execute(batch).all()
    while rows:
        folded = [
            {"c": c, "n": n, "searched": for_search(" ".join([text, *(f["name"] for f in files)]))}
            for c, n, text, files in rows
        ]
        connection.execute(update, folded)
        rows = connection.execute(batch.where(sa.tuple_(*key) > tuple(rows[-1][:2]))).all()
