from sqlmodel import select

from storage.queries.base import Queries
from storage.tables import CallbackRow, Wait


class Callbacks(Queries):
    def with_key(self, key: str) -> CallbackRow | None:
        return self._tx.first(select(CallbackRow).where(CallbackRow.key == key))

    def of(self, wait: Wait) -> CallbackRow:
        return self._tx.session.get_one(CallbackRow, wait.id)

    def wait_of(self, callback: CallbackRow) -> Wait:
        return self._tx.session.get_one(Wait, callback.wait_id)
