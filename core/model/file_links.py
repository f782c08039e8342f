"""Addresses at which anybody can fetch one sent file for a while, with no sign-in."""

import hmac
import secrets
from dataclasses import dataclass, field
from urllib.parse import quote

from core.errors import NotFound
from storage.tables import StoredFile
from storage.transaction import Transaction

LINK_LASTS = 7 * 86400

_KEY = "file_link_key"


@dataclass(frozen=True, slots=True)
class FileLinks:
    public_url: str
    key: str = field(repr=False)

    def url(self, file: StoredFile, expires_at: int) -> str:
        claim = f"{file['id']}-{expires_at}"
        ticket = f"{claim}-{self._signature(claim, file['name'])}"
        return f"{self.public_url.rstrip('/')}/files/{ticket}?name={quote(file['name'], safe='')}"

    def file_id(self, ticket: str, name: str, now: float) -> str:
        claim, _, signature = ticket.rpartition("-")
        if not (ticket.isascii() and hmac.compare_digest(signature, self._signature(claim, name))):
            raise NotFound("There is no such link.")
        file_id, _, expires_at = claim.partition("-")
        if now >= int(expires_at):
            raise NotFound("This link has expired. The file is still on Checkback's page.")
        return file_id

    def _signature(self, claim: str, name: str) -> str:
        signed = f"{claim}\0{name}".encode(errors="replace")
        return hmac.digest(self.key.encode(), signed, "sha256")[:16].hex()


def signing_key(tx: Transaction) -> str:
    """Shared by all nodes. It is not the API token, since a weak one could be found from a link."""
    if (key := tx.recall(_KEY)) is None:
        tx.remember(_KEY, key := secrets.token_urlsafe(32))
    return key
