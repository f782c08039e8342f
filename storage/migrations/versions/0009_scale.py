"""A watch has a host and knows of a look that it is owed, uploads are shared between nodes, and
an event can replace an earlier one.
"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("wait", sa.Column("probe_host", sa.String()))
    for name in ("probe_claimed", "probe_is_last"):
        op.add_column(
            "wait", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("event", sa.Column("snapshot_of", sa.String()))
    is_snapshot = sa.text("snapshot_of IS NOT NULL")
    op.create_index(
        "event_snapshot",
        "event",
        ["snapshot_of"],
        sqlite_where=is_snapshot,
        postgresql_where=is_snapshot,
    )
    op.create_table(
        "upload",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", sa.Float(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
