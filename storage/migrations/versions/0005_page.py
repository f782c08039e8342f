"""A message's key and place, a turn's zone, and where a snooze or a sign-in link came from."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("message", sa.Column("key", sa.Text()))
    op.add_column("message", sa.Column("heard_after", sa.Integer()))
    op.add_column("turn", sa.Column("zone", sa.Text()))
    op.add_column("schedule", sa.Column("snoozed_from", sa.Text()))
    op.add_column("device", sa.Column("made_by", sa.Text()))
