"""Alembic's entry point. `storage.schema` hands it the connection."""

from alembic import context

from storage.columns import declare_for_postgresql
from storage.tables import Row

declare_for_postgresql(Row.metadata)
context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Row.metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
