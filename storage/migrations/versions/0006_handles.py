"""The @username of a person, where a mention carries that and no id."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("person", sa.Column("handle", sa.Text()))
