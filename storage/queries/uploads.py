from collections.abc import Collection, Sequence

from sqlmodel import col, delete, select

from storage.queries.base import Queries
from storage.tables import UploadRow

_ID = col(UploadRow.id)


class Uploads(Queries):
    def has(self, file_id: str) -> bool:
        return self._tx.first(select(_ID).where(col(UploadRow.id) == file_id)) is not None

    def content_of(self, file_id: str) -> bytes | None:
        return self._tx.first(select(UploadRow.content).where(col(UploadRow.id) == file_id))

    def ids(self, before: float | None = None) -> Sequence[str]:
        return self._tx.all(select(_ID).where(before is None or UploadRow.created_at < before))

    def add(self, file_id: str, content: bytes, now: float) -> None:
        if not self.has(file_id):
            self._tx.add(UploadRow(id=file_id, content=content, created_at=now))

    def delete(self, file_ids: Collection[str]) -> None:
        # One statement could not take so many parameters.
        for file_id in file_ids:
            self._tx.session.exec(delete(UploadRow).where(col(UploadRow.id) == file_id))
