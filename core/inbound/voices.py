"""Once several people write in a thread, what does not mention the bot is mostly not for it."""

from core.inbound.caller import Caller
from core.model import asks
from core.model.conversation import Conversation
from core.parsing.chatter import is_small_talk, is_yes_or_no
from core.parsing.replies import State
from core.ports.bridge import Reach, Said
from storage.states import AskKind, MessageKind
from storage.tables import Message, Turn

_SEARCHED_FOR_A_QUESTION = 30
_BY_THE_AGENT = (MessageKind.REPLY, MessageKind.STATUS)


def note(here: Conversation, person_id: str) -> None:
    """Remember who writes here. Two are enough to know that the thread is shared."""
    voices = here.row.voices or []
    if len(voices) < 2 and person_id not in voices:
        here.row.voices = [*voices, person_id]


def is_context(caller: Caller, said: Said, text: str) -> bool:
    """Whether the agent only hears of the message later, and takes no turn for it."""
    is_shared = said.reach == Reach.IN_THREAD and len(caller.here.row.voices or ()) > 1
    return is_shared and not _answers_the_bot(caller, text, has_files=bool(said.uploads))


def _answers_the_bot(caller: Caller, text: str, *, has_files: bool) -> bool:
    """Whether the message answers the bot's last question.

    Whoever was asked may answer in any words. Anybody may say yes or no right after the question.
    """
    here, who = caller.here, caller.person.id
    question, since = _last_question(here)
    if question is None or (is_small_talk(text) and not has_files):
        return False
    turn = here.tx.get(Turn, question.turn_id) if question.turn_id else None
    was_asked = who in [*(person for person, _ in question.pings), turn and turn.requester_id]
    if question.kind == MessageKind.ASK or question.state == State.NEEDS_ANSWER:
        return was_asked or (is_yes_or_no(text) and not since)
    return not since and (was_asked or is_yes_or_no(text))


def _last_question(here: Conversation) -> tuple[Message | None, list[Message]]:
    """The bot's question that nobody has answered, and what people have written since."""
    open_questions = {asked.message_number for asked in asks.open_asks(here, AskKind.QUESTION)}
    since: list[Message] = []
    for message in here.tx.messages.page(here.id, None, _SEARCHED_FOR_A_QUESTION):
        is_awaited = message.state == State.NEEDS_ANSWER and here.row.awaiting_answer
        if is_awaited or message.number in open_questions:
            return message, since
        if message.kind == MessageKind.PERSON:
            since.append(message)
        elif message.kind in _BY_THE_AGENT and not (open_questions or here.row.awaiting_answer):
            return message if message.text.rstrip("*_ \n").endswith(("?", "？")) else None, since
    return None, since
