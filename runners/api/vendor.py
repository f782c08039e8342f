"""One model at one vendor: its client, what it takes, and what its errors mean."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_ai import exceptions
from pydantic_ai.models import infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from core.ports.runner import RunnerError
from runners.attachments import IMAGES
from runners.failures import CHOOSE_MODEL, model_failure, one_line

# The kind of error decides before its status does. Vendors disagree on statuses (a wrong Gemini key
# is a 400, spent OpenAI credit a 429), and an error in the middle of a stream has none.
_STATUSES: Mapping[type[Exception], int] = {
    exceptions.ModelAuthenticationError: 401,
    exceptions.ModelQuotaExceededError: 402,
    exceptions.ModelNotFoundError: 404,
    exceptions.ModelRequestRejectedError: 400,
    exceptions.ContentFilterError: 400,
    exceptions.UserError: 400,
}


class Vendor:
    def __init__(self, name: str) -> None:
        """Imports the vendor's SDK, which blocks for seconds."""
        self.name = name
        provider, _, model = name.partition(":")
        try:
            self._keys = infer_provider_class(provider).credential_env_vars if model else None
        except ValueError:
            self._keys = None
        except ImportError as error:
            raise self._unusable(one_line(error)) from error
        if self._keys is None:
            raise self._unusable(
                f"in {CHOOSE_MODEL}, write anthropic:NAME, openai:NAME, openai-chat:NAME, "
                "google:NAME, claude-native or codex-native"
            )
        try:
            self.model = infer_model(name, _provider)
        except Exception as error:
            keyless = self._keys and not infer_provider_class(provider).credential_from_env()
            fix = f"set {self._keys[0]} in .env and restart" if keyless else one_line(error)
            raise self._unusable(fix) from error
        client = getattr(self.model.provider, "client", None)
        if client is not None and hasattr(client, "max_retries"):
            client.max_retries = 0  # The engine does the retrying. Gemini's client never retries.

    def takes(self, media_type: str) -> bool:
        """Whether a file of this type can go to the model as content."""
        profile = self.model.profile
        if media_type in IMAGES:
            return profile.get("supports_image_input", True)
        if media_type == "application/pdf":
            return profile.get("supports_document_input", True) and not self.is_compatible_server
        return self.model.system == "google" and media_type.startswith(("audio/", "video/"))

    def failure(self, error: Exception) -> RunnerError:
        status = getattr(error, "status_code", None)
        meant = next((s for kind, s in _STATUSES.items() if isinstance(error, kind)), status)
        reasons = dict.fromkeys(_reasons(getattr(error, "body", None)))
        detail = ": ".join(reasons) or str(error) or type(error).__name__
        if isinstance(error, exceptions.ModelConnectionError):
            cause = detail if reasons else _root_cause(error) or detail
            detail = f"no answer from {self.model.base_url}: {cause}"
        return model_failure(
            f"The model {self.name}",
            meant,
            detail,
            sign_in=f"Check {self._keys[0] if self._keys else 'its key'} in .env and restart.",
            retry_after=getattr(error, "retry_after", None),
            context_full=isinstance(error, exceptions.ModelContextWindowExceededError),
        )

    @property
    def is_anthropic(self) -> bool:
        return self.model.system == "anthropic"

    @property
    def is_compatible_server(self) -> bool:
        """Whether this is another vendor's server in OpenAI's chat format. Most lack PDF input."""
        return self.name.startswith("openai-chat:") and "api.openai.com" not in str(
            self.model.base_url
        )

    def _unusable(self, fix: str) -> RunnerError:
        return RunnerError(f"The model {self.name!r} cannot be used: {fix}.", retryable=False)


def _provider(name: str) -> Provider[Any]:
    """A server of one's own may need no key, yet OpenAI's client refuses a blank one."""
    if name in ("openai", "openai-chat") and os.getenv("OPENAI_BASE_URL"):
        from pydantic_ai.providers.openai import OpenAIProvider

        return OpenAIProvider(api_key=os.getenv("OPENAI_API_KEY") or "none")
    return infer_provider(name)


def _reasons(body: object) -> Iterator[str]:
    """The sentences in an error's body. A gateway keeps its provider's under `metadata.raw`."""
    if isinstance(body, Mapping):
        for key in ("error", "message", "detail", "metadata", "raw"):
            yield from _reasons(body.get(key))
    elif isinstance(body, str) and body.strip():
        yield body


def _root_cause(error: BaseException) -> str:
    """The innermost cause. The SDKs say only "Connection error", whatever went wrong."""
    return (_root_cause(error.__cause__) if error.__cause__ else "") or str(error)
