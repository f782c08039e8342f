"""The tool that asks a person and waits for the answer."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from core import wording
from core.actions import questions
from core.model import asks, followers
from core.model.conversation import Conversation
from core.turns.tools.calls import Arguments, Call, ToolSpec
from storage.states import AskKind
from storage.tables import Ask, Turn


class Question(Arguments):
    question: str = Field(min_length=1, max_length=2000)
    options: list[Annotated[str, Field(min_length=1, max_length=300)]] = Field([], max_length=10)


class AskQuestions(Arguments):
    """Ask the person, and wait for the answers. Options are shown as buttons, and they can also
    type an answer of their own."""

    questions: list[Question] = Field(min_length=1, max_length=5)


async def _ask(call: Call, asked: AskQuestions) -> str:
    if call.live.in_terminal:
        return await call.commit(partial(_leave_open, call, asked))
    posted = await call.live.write(partial(_post, call, asked))
    answers = await call.live.wait_for_people(
        [one.id for one in posted], "This has lapsed: nobody answered within a day."
    )
    return await call.commit(lambda here, turn: questions.answers_to(answers))


def _leave_open(call: Call, asked: AskQuestions, here: Conversation, turn: Turn) -> str:
    """Ask without waiting, because the terminal may be closed before the answers come."""
    questions.leave_open(here, turn.agent_id, _post(call, asked, here, turn))
    return "Asked in chat. The answers will wake you, so end your turn now."


def _post(call: Call, asked: AskQuestions, here: Conversation, turn: Turn) -> Sequence[Ask]:
    if earlier := call.asked_before(here, turn):
        return earlier
    posted = [
        asks.ask(
            here,
            AskKind.QUESTION,
            turn.requester_id,
            _shown(question),
            options=question.options,
            ping=followers.to_ask(here, turn) if n == 0 else [],
            label="Pick one, or type an answer" if question.options else "Type an answer",
            text=question.question,
            turn_id=turn.id,
            call=call.identity,
        )
        for n, question in enumerate(asked.questions)
    ]
    shown = [{"ask_id": q.id, "question": q.text, "options": q.options} for q in posted]
    here.emit("ask_questions", turn_id=turn.id, questions=shown)
    return posted


def _shown(question: Question) -> str:
    """The question's text, which lists the options too if one is too long for a button."""
    if all(len(option) <= 40 for option in question.options):
        return f"❓ {question.question}"
    options = (f"{n}. {wording.escape(text)}" for n, text in enumerate(question.options, 1))
    return f"❓ {question.question}\n\n" + "\n".join(options)


TOOLS = (ToolSpec("ask_questions", AskQuestions, _ask),)
