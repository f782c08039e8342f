"""What a model's failure means for the person, whichever back end met it."""

import re

from core.ports.runner import RunnerError

CHOOSE_MODEL = "CHECKBACK_MODEL or agents.toml"

# Few servers have a code for it, and some send it as a 500, so the words decide.
_CONTEXT_FULL = re.compile(
    "|".join(
        [
            r"prompt is too long|exceeds? context limit",  # Anthropic
            r"maximum context length|exceeds? the context window",  # OpenAI, vLLM
            r"input token count.* exceeds the maximum",  # Gemini
            r"longer than the maximum model length|context length is only",  # vLLM
            r"exceeds the available context size|context size has been exceeded",  # llama.cpp
            r"(exceeds|longer than) the context length|exceeded max context length",  # Ollama
        ]
    ),
    re.IGNORECASE,
)
# No server has a code for a model that takes no images, and llama.cpp reports it as a 500.
_ABOUT_IMAGES = re.compile(r"\bimage|multi-?modal|support vision", re.IGNORECASE)


class ImageRefused(RunnerError):
    """The same request may pass without its images."""


def one_line(text: object) -> str:
    line = " ".join(str(text).split())
    return (line if len(line) <= 300 else f"{line[:299]}…").rstrip(".")


def not_signed_in(who: str, sign_in: str) -> RunnerError:
    return RunnerError(f"{who} is not signed in. {sign_in}", retryable=False)


def out_of_context(who: str, detail: object) -> RunnerError:
    why = f"{who} has run out of context: {one_line(detail)}. Send less, or give it a larger one."
    return RunnerError(why, retryable=False, context_full=True)


def model_failure(
    who: str,
    status: int | None,
    detail: object,
    *,
    sign_in: str,
    retry_after: float | None = None,
    context_full: bool = False,
) -> RunnerError:
    """The error for an HTTP status, or for none. `sign_in` says how to mend the credentials."""
    if context_full or _CONTEXT_FULL.search(str(detail)):
        return out_of_context(who, detail)
    cause = one_line(detail)
    is_about_images = status not in (401, 402, 403, 429) and _ABOUT_IMAGES.search(str(detail))
    kind = ImageRefused if is_about_images else RunnerError
    match status:
        case 401 | 403:
            why = f"{who} refused the key or login: {cause}. {sign_in}"
        case 402:
            why = f"{who} is out of credit: {cause}. Check the account's billing."
        case 404:
            why = f"{who} was not found: {cause}. Check the model's name in {CHOOSE_MODEL}."
        case int() if status < 500 and status not in (408, 409, 425, 429):
            why = (
                f"{who} rejected the request: {cause}. Change the request, or choose another model."
            )
        case _:
            trouble = {429: "is rate-limited", None: "failed"}.get(status, f"failed with {status}")
            return kind(f"{who} {trouble}: {cause}.", retryable=True, retry_after=retry_after)
    return kind(why, retryable=False)
