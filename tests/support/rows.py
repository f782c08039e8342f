"""Reading a whole database, to compare it with another."""

from sqlalchemy import select

from storage.engines import connected
from storage.tables import RESTORED_AT, Row


def everything(url):
    """The rows of every table but that of the running nodes, and without a restore's mark."""
    with connected(url, writer=False) as connection:
        rows = {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in Row.metadata.sorted_tables
            if table.name != "node"
        }
    rows["setting"] = [row for row in rows["setting"] if row.key != RESTORED_AT]
    return rows
