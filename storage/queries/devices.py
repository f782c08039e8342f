from collections.abc import Sequence

from sqlmodel import col, delete, select, update

from storage.queries.base import Queries
from storage.tables import Device

_SIGNED_IN = select(Device).where(col(Device.link_expires_at).is_(None))


class Devices(Queries):
    def signed_in(self) -> Sequence[Device]:
        return self._tx.all(_SIGNED_IN.order_by(col(Device.created_at)))

    def with_cookie(self, secret_hash: str) -> Device | None:
        return self._tx.first(_SIGNED_IN.where(Device.secret_hash == secret_hash))

    def lock_link(self, secret_hash: str, now: float) -> Device | None:
        unused = Device.secret_hash == secret_hash, col(Device.link_expires_at) > now
        return self._tx.first(select(Device).where(*unused).with_for_update())

    def lock(self, device_id: str) -> Device | None:
        return self._tx.first(select(Device).where(Device.id == device_id).with_for_update())

    def lock_all(self) -> Sequence[Device]:
        return self._tx.all(select(Device).order_by(col(Device.id)).with_for_update())

    def mark_seen(self, device_id: str, now: float) -> None:
        self._tx.session.exec(update(Device).where(col(Device.id) == device_id).values(seen_at=now))

    def delete(self, device_id: str) -> bool:
        return bool(
            self._tx.session.exec(delete(Device).where(col(Device.id) == device_id)).rowcount
        )

    def delete_all(self) -> None:
        self._tx.session.exec(delete(Device))

    def delete_links_made_by(self, device_id: str) -> None:
        unused = col(Device.made_by) == device_id, col(Device.link_expires_at).is_not(None)
        self._tx.session.exec(delete(Device).where(*unused))

    def delete_expired_links(self, now: float) -> None:
        self._tx.session.exec(delete(Device).where(col(Device.link_expires_at) <= now))
