"""What Claude Code and Codex run at their events: `python -m checkback.terminal.hook PROGRAM HOME`.

It runs at every prompt, so it imports little. No fault of Checkback's ever blocks the terminal.
"""

import asyncio
import http.client
import json
import os
import shlex
import signal
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit

from checkback.discovery import Address, Discovery
from core.ports.terminal import ProgramName, Session
from runners.terminal.mailbox import Json, Mailbox, Opener, Woken, key_in

_TIMEOUT = 5.0
_LOOK_EVERY = 0.2
_TIME_TO_RESTART = 60.0
_MOST_PROMPT_CHARS, _MOST_REPLY_CHARS = 4000, 100_000
_NOT_RUNNING = "Checkback is not running"
_KEPT = f"{_NOT_RUNNING}. This reply is posted in chat when it is back."
_NOTIFICATION = "<task-notification>"  # begins a prompt that Claude Code has written itself
_FOR_ITS_USER_ALONE = ("ExitPlanMode", "EnterPlanMode")
_ASK_IN_CHAT = "Your user may be away from this terminal. Ask with Checkback's `ask_questions`."
_WITHDRAWN = "Checkback has withdrawn this wake-up. Do nothing more, and promise no follow-up."


class Unavailable(Exception):
    """The service cannot be asked, and the message says why."""


class Hook:
    def __init__(self, program: ProgramName, home: Path, event: Json) -> None:
        self._program, self._home, self._event = program, home, event
        self._mailbox = Mailbox(home, event["session_id"])
        project = os.environ.get("CLAUDE_PROJECT_DIR") if program == "claude-code" else None
        self._folder: str = project or event["cwd"]  # which follows the agent's `cd`

    def run(self) -> Json:
        handlers: dict[str, Callable[[], Json]] = {
            "SessionStart": self._start,
            "UserPromptSubmit": self._prompt,
            "PermissionRequest": self._permission,
            "Stop": self._stop,
            "StopFailure": self._failure,
            "SessionEnd": self._end,
        }
        return handlers[self._event["hook_event_name"]]()

    def _start(self) -> Json:
        self._note_open()
        for other in Mailbox.every(self._home):
            other.discard_if_old()
            # Claude Code has one session at a time, so after /clear the last one is closed.
            if self._program == "claude-code" and other.folder != self._mailbox.folder:
                other.close(os.getppid())
        if self._event.get("source") == "compact":
            return {}
        try:
            return _for_person(self._ask("returns", peek=True)["for_person"])
        except Unavailable as why:
            return {"systemMessage": f"{why}, so nothing can wake this agent."}

    def _prompt(self) -> Json:
        mailbox, prompt = self._mailbox, self._event.get("prompt") or ""
        self._note_open()
        if key := key_in(prompt):
            return self._wake_up(key)
        if prompt.startswith(_NOTIFICATION):
            return {}
        if mailbox.in_progress():  # its user has taken over
            mailbox.write("ending", {"reply": ""})
        mailbox.remove("promise")
        typed = {"prompt_key": uuid.uuid4().hex, "prompt": _clean(prompt[:_MOST_PROMPT_CHARS])}
        mailbox.write("prompt", typed)
        try:
            missed = self._ask("returns")["for_agent"]
        except Unavailable:
            return {}
        output = {"hookEventName": "UserPromptSubmit", "additionalContext": missed}
        return {"hookSpecificOutput": output} if missed else {}

    def _wake_up(self, key: str) -> Json:
        """Block a wake-up that was stopped, or given to a copy, while the program had it queued."""
        mailbox = self._mailbox
        if mailbox.read("following") == {"key": key}:
            mailbox.write("seen", {"key": key})
            return {}
        if (woken := mailbox.woken()) and woken.key == key:
            mailbox.remove("turn")  # a service that was only down sends it again
        return {"decision": "block", "reason": "Checkback has withdrawn this wake-up."}

    def _stop(self) -> Json:
        mailbox = self._mailbox
        reply = _clean((self._event.get("last_assistant_message") or "")[-_MOST_REPLY_CHARS:])
        self._note_open()
        if mailbox.in_progress():  # the engine settles this turn as it does one in chat
            mailbox.write("ending", {"reply": reply})
            return {} if self._address() else {"systemMessage": _KEPT}
        promise = (mailbox.read("promise") or {}).get("reply", "")
        mailbox.remove("promise")
        try:
            advice = self._ask("endings", reply=reply, promise=promise)
        except Unavailable as why:
            from core.parsing.promises import promises_follow_up

            unkept = promises_follow_up(promise or reply)
            return {"systemMessage": f"{why}, so the agent will not check back."} if unkept else {}
        if advice["for_agent"]:
            mailbox.write("promise", {"reply": reply})
            return {"decision": "block", "reason": advice["for_agent"]}
        return _for_person(advice["for_person"])

    def _failure(self) -> Json:
        if self._mailbox.in_progress():
            self._mailbox.write("ending", {"reply": None})
        return {}

    def _end(self) -> Json:
        self._mailbox.close(os.getppid())
        return {}

    def _permission(self) -> Json:
        """In a woken turn, ask for it in chat. An empty answer makes the terminal ask as usual."""
        mailbox, tool, name = self._mailbox, self._event["tool_name"], uuid.uuid4().hex
        if (woken := mailbox.in_progress()) is None or tool in _FOR_ITS_USER_ALONE:
            return {}
        if tool == "AskUserQuestion":
            return _verdict(_ASK_IN_CHAT)
        if not self._address():
            return {}
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        mailbox.write(f"request-{name}", {"key": woken.key, **self._request()})
        try:
            return self._await_verdict(name, woken)
        finally:
            mailbox.remove(f"request-{name}")
            mailbox.remove(f"verdict-{name}")

    def _await_verdict(self, name: str, woken: Woken) -> Json:
        """A service that restarts asks again. A turn that was stopped must not hang on a dialog."""
        mailbox, followed_at, was_down = self._mailbox, time.monotonic(), False
        while (verdict := mailbox.read(f"verdict-{name}")) is None:
            if mailbox.read("ending") is not None:
                return {}
            if mailbox.woken() != woken:
                return _verdict(_WITHDRAWN)
            if not self._address():
                was_down = True
            elif mailbox.read("following"):
                followed_at, was_down = time.monotonic(), False
            if time.monotonic() - followed_at > (_TIME_TO_RESTART if was_down else _TIMEOUT):
                return {} if was_down else _verdict(_WITHDRAWN)
            time.sleep(_LOOK_EVERY)
        return _verdict(verdict["refusal"])

    def _request(self) -> Json:
        tool, arguments = self._event["tool_name"], self._event.get("tool_input") or {}
        if tool == "Bash" and isinstance(command := arguments.get("command"), str):
            folder = self._event["cwd"]
            moved = "" if folder == self._folder else f"cd {shlex.quote(folder)}\n"
            return {"is_command": True, "shown": moved + command}
        shown = json.dumps(arguments, ensure_ascii=False, indent=2)
        return {"is_command": False, "shown": f"{tool} {shown}"}

    def _note_open(self) -> None:
        """This is done at each event, because the hooks may have been installed in mid-session."""
        event = self._event
        session = Session(
            self._program,
            event["session_id"],
            self._folder,
            event.get("transcript_path") or "",
            event.get("model") if self._program == "codex" else None,  # Claude Code's is recorded
        )
        needed = {name: os.environ[name] for name in ("HOME", "CODEX_HOME") if name in os.environ}
        self._mailbox.open(session, Opener.of(os.getppid(), needed))

    def _address(self) -> Address | None:
        address = asyncio.run(Discovery(self._home).find())
        return address if address and address.lasting else None

    def _ask(self, what: str, **more: object) -> Json:
        if (address := self._address()) is None:
            raise Unavailable(_NOT_RUNNING)
        connection = http.client.HTTPConnection(urlsplit(address.url).netloc, timeout=_TIMEOUT)
        headers = {"Authorization": f"Bearer {address.key}", "Content-Type": "application/json"}
        try:
            body = json.dumps(self._mailbox.describe() | more)
            connection.request("POST", f"/api/terminals/{what}", body, headers)
            answer: Json = json.load(connection.getresponse())
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unavailable(f"Checkback did not answer ({error})") from None
        if "error" in answer:
            raise Unavailable(f"Checkback refused ({answer['error']})")
        return answer


def _verdict(refusal: str | None) -> Json:
    decision = {"behavior": "deny", "message": refusal} if refusal else {"behavior": "allow"}
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def _for_person(text: str) -> Json:
    return {"systemMessage": f"Checkback: {text}"} if text else {}


def _clean(text: str) -> str:
    """Remove NULs and replace halves of emoji, because the API refuses both."""
    return text.replace("\0", "").encode(errors="replace").decode()


def main() -> None:
    try:
        program, home = sys.argv[1:]
        output = Hook(cast(ProgramName, program), Path(home), json.load(sys.stdin.buffer)).run()
    except Exception as error:
        output = {"systemMessage": f"Checkback's hook failed: {error!r}"}
    if output:
        print(json.dumps(output))


if __name__ == "__main__":
    main()
