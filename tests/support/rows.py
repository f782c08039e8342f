"""Reading a whole database, to compare it with another."""

from sqlalchemy import select

from storage.engines import connected
from storage.tables import Conversation


def everything(url):
    """The rows of every table but that of the running nodes, by table."""
    with connected(url, writer=False) as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in Conversation.metadata.sorted_tables
            if table.name != "node"
        }
