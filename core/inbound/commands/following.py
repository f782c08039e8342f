"""Following and taking over, as commands and in everyday words."""

from collections.abc import Callable, Sequence

from core.actions import following
from core.actions.common import confirm
from core.errors import NotFound
from core.inbound.caller import Caller
from core.model import followers
from core.model.conversation import Conversation, lock
from core.model.followers import Followed
from core.parsing.following import Following, Wish, bare_subject, is_me_too, read_following
from core.parsing.stops import read_stop
from storage.states import MessageKind

_SEARCHED_FOR_A_WISH = 6

_Found = list[tuple[Conversation, list[Followed]]]


def command(wish: Wish) -> Callable[[Caller, str], bool]:
    def handle(caller: Caller, words: str) -> bool:
        asked = Following(wish, bare_subject(words))
        found = _find(caller, asked)
        if not found and asked.subject and wish != "unfollow":
            return False  # such as "take a look at the logs"
        if not found:
            raise NotFound(f"There is nothing to {wish} here. /checkin list shows what there is.")
        if len(found) > 1 and not asked.subject and wish != "unfollow":
            choices = following.subjects([row for _, rows in found for row in rows])
            caller.tell(f"Say which, with `/checkin {wish} WHAT`: {choices}.")
        else:
            _carry_out(caller, wish, found)
        return True

    return handle


def handle_words(caller: Caller, text: str) -> bool:
    """Act on words such as "ping me too". False if they are a stop, or for the agent to read."""
    asked = _seconded(caller) if is_me_too(text) else read_following(text)
    found = _find(caller, asked) if asked else []
    rows = [row for _, there in found for row in there]
    if not (asked and rows and _changes_something(caller, asked, rows, text)):
        return False
    return command(asked.wish)(caller, asked.subject)


def _seconded(caller: Caller) -> Following | None:
    """Read "me too" as a wish to follow, if that is what the person before asked for."""
    if caller.in_channel:
        return None
    before = caller.tx.messages.page(caller.here.id, caller.message_number, _SEARCHED_FOR_A_WISH)
    said = (each.text for each in before if each.kind == MessageKind.PERSON)
    asked = read_following(next((text for text in said if not is_me_too(text)), ""))
    return asked if asked and asked.wish == "follow" else None


def _changes_something(
    caller: Caller, asked: Following, rows: Sequence[Followed], text: str
) -> bool:
    who = caller.person.id
    if asked.wish == "unfollow":  # from the only one who is pinged, "stop pinging me" is a stop
        return not read_stop(text) or any(followers.of(row) != [who] for row in rows)
    if asked.wish == "take":
        return any(row.requester_id != who for row in rows)
    return any(followers.of(row) != [who] for row in rows)


def _find(caller: Caller, asked: Following) -> _Found:
    """The work that the words name, in every thread that the caller is known to see."""
    places = caller.conversations
    if caller.open_channel and asked.wish != "unfollow":
        ids = caller.tx.conversations.with_work_in(*caller.open_channel)
        places = [lock(caller.ctx, caller.tx, key) for key in ids]
    found = [(here, following.find(here, caller.actor, asked.subject)) for here in places]
    if caller.in_channel and asked.wish == "unfollow":
        who = caller.person.id
        found = [(here, [row for row in rows if who in followers.of(row)]) for here, rows in found]
    return [(here, rows) for here, rows in found if rows]


def _carry_out(caller: Caller, wish: Wish, found: _Found) -> None:
    for here, rows in found:
        said = following.ACTIONS[wish](here, caller.actor, rows)
        caller.relay(confirm(here, caller.actor, said))
