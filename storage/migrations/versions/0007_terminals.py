"""An agent of a conversation can be a session in somebody's terminal."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    link = sa.Column("terminal", sa.JSON(), nullable=False, server_default=sa.text("'{}'"))
    op.add_column("participant", link)
    op.add_column("participant", sa.Column("terminal_session", sa.String()))
    op.create_index(
        "ix_participant_terminal_session", "participant", ["terminal_session"], unique=True
    )
