"""What is put right once, as the engine starts and before it runs any turn."""

from core.actions import turn_endings
from core.model import turn_queue
from core.model.context import Context
from core.model.conversation import lock
from core.waits import lifecycle as waits
from storage.states import Cause, PauseReason
from storage.tables import RESTORED_AT
from storage.transaction import Transaction

_MODEL_PAUSES = (PauseReason.MODEL_ERROR, PauseReason.MODEL_OUTAGE)
_RESTORE_HANDLED = "restore_handled"


def prepare(ctx: Context, tx: Transaction) -> None:
    # The operator may have mended the key.
    for conversation_id in tx.waits.paused_conversations(*_MODEL_PAUSES):
        waits.resume(lock(ctx, tx, conversation_id), "Checkback restarted", *_MODEL_PAUSES)
    restored_at = tx.recall(RESTORED_AT)
    if restored_at and restored_at != tx.recall(_RESTORE_HANDLED):
        tx.remember(_RESTORE_HANDLED, restored_at)
        _hold_back_requests(ctx, tx, float(restored_at))


def _hold_back_requests(ctx: Context, tx: Transaction, restored_at: float) -> None:
    """A request that was open in the backup may have been carried out since."""
    why = "The database was restored from a backup, and this may have been done already."
    for conversation_id in tx.turns.conversations_with_work():
        here = lock(ctx, tx, conversation_id)
        for turn in turn_queue.unfinished(here):
            if turn.cause == Cause.PERSON and turn.created_at <= restored_at:
                turn_endings.fail(here, turn, why)
