"""What a model's failure means for the person, whichever back end met it."""

from core.ports.runner import RunnerError

CHOOSE_MODEL = "CHECKBACK_MODEL or agents.toml"


def one_line(text: object) -> str:
    line = " ".join(str(text).split())
    return (line if len(line) <= 300 else f"{line[:299]}…").rstrip(".")


def not_signed_in(who: str, sign_in: str) -> RunnerError:
    return RunnerError(f"{who} is not signed in. {sign_in}", retryable=False)


def model_failure(
    who: str, status: int | None, detail: object, *, sign_in: str, retry_after: float | None = None
) -> RunnerError:
    """The error for an HTTP status, or for none. `sign_in` says how to mend the credentials."""
    cause = one_line(detail)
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
            return RunnerError(
                f"{who} {trouble}: {cause}.", retryable=True, retry_after=retry_after
            )
    return RunnerError(why, retryable=False)
