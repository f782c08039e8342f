"""What the API's requests are made of."""

from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _with_offset(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise ValueError("it is not an ISO 8601 time, such as 2030-01-31T09:00:00Z") from None
    if moment.tzinfo is None:
        raise ValueError("it needs an offset, such as Z or +01:00")
    return moment.isoformat()


Words = Annotated[str, AfterValidator(_not_blank)]
Name = Annotated[Words, Field(max_length=200)]
Instant = Annotated[
    str, AfterValidator(_with_offset), Field(json_schema_extra={"format": "date-time"})
]
Serial = Annotated[int, Field(ge=0, lt=2**63)]
Number = Annotated[int, Field(ge=0, lt=2**31)]
PageSize = Annotated[int, Field(ge=1, le=1000)]


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="after")
    def _without_nul(self) -> Self:
        for name, value in self:
            if _holds_nul(value):
                raise ValueError(f"{name}: it holds a NUL character")
        return self


class OpenForm(Form):
    """For what other programs send, with fields of their own beside ours."""

    model_config = ConfigDict(extra="ignore")


class ForPerson(Form):
    person_id: Name | None = Field(None, description="Who is pinged. By default, the owner.")


def _holds_nul(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_nul, (*value, *value.values())))
    return isinstance(value, str) and "\0" in value
