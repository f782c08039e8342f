"""What people can set for all conversations, and again for one."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from core.errors import Refused
from core.model.context import Context
from core.model.views import Preferences
from storage.tables import ConversationRow, Setting
from storage.transaction import Transaction

KEY = "preferences"


def global_choices(tx: Transaction) -> dict[str, Any]:
    return dict(json.loads(tx.recall(KEY) or "{}"))


def in_force(ctx: Context, tx: Transaction, row: ConversationRow | None) -> Preferences:
    return checked(ctx, global_choices(tx) | (row.preferences if row else {}))


async def read(ctx: Context, conversation_id: str) -> Preferences:
    """Those in force, for a caller that has no transaction."""
    kept, row = await ctx.db.get(Setting, KEY), await ctx.db.get(ConversationRow, conversation_id)
    return checked(ctx, (json.loads(kept.value) if kept else {}) | (row.preferences if row else {}))


def checked(ctx: Context, chosen: Mapping[str, Any]) -> Preferences:
    rules = ctx.rules
    defaults = {"run_time": rules.long_turn_run_time, "quiet_time": rules.long_turn_quiet_time}
    try:
        return Preferences.model_validate({**defaults, **chosen})
    except ValidationError as error:
        raise Refused.because(error) from None
