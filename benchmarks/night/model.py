"""An obedient model. It keeps no state and knows no version, and so has only its prompt."""

import re

from tests.support.model import Reply, call
from tests.support.model_wire import Prompt

_STATUS = re.compile(r"step (\d+/\d+) \| loss (\S+) \| grad_norm (\S+)")
_WAITING = "\n\nState: waiting"


def answer(prompt: Prompt) -> Reply:
    woke = [text for role, text in prompt.messages if role == "user"][-1]
    result = "".join(prompt.results)
    if "[Job ended]" in woke:
        state = "done" if "exit 0" in woke else "blocked"
        return Reply(f"The training has ended. {_status(woke)}\n\nState: {state}")
    if "only say where things stand" in woke:
        return Reply(f"{_status(woke)}{_WAITING}")
    if "do not schedule another" in woke:
        return Reply(f"{_status(woke)} Shall I keep waiting?\n\nState: needs answer")
    if not prompt.tool("schedule_check_in"):
        return Reply(_status(woke))
    if "is set for" in result:
        return Reply(f"{_status(woke)} I will look again in {_minutes(prompt)} minutes.{_WAITING}")
    if job := re.search(r"Job (\w+)(?:,| has started)", result or woke):
        return call(
            "schedule_check_in",
            delay_seconds=_minutes(prompt) * 60,
            waiting_on="the training",
            reason=f"asked to look every {_minutes(prompt)} minutes",
            job_id=job[1],
        )
    if command := re.search(r"Run (\S+)", woke):
        return call("start_job", command=command[1])
    return Reply(f"The model cannot follow this prompt: {prompt.last}", status=400)


def _status(woke: str) -> str:
    if not (lines := _STATUS.findall(woke)):
        return "It has printed nothing yet."
    step, loss, _ = lines[-1]
    highest = max(float(norm) for *_, norm in lines)
    return f"At step {step}, the loss is {loss}, and grad_norm has lately been {highest} at most."


def _minutes(prompt: Prompt) -> int:
    return int(re.findall(r"every (\d+) minutes", prompt.text)[-1])
