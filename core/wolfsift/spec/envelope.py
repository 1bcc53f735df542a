"""What a request carries besides its spec. None of it changes a result, and none of it is kept in the spec."""

import base64
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, SecretStr, field_validator

from wolfsift.options import Options

MAX_URL = 8000
SECRET_PREFIX = "whsec_"
SECRET_BYTES = range(24, 65)
LabelName = Annotated[str, Field(min_length=1, max_length=100)]
LabelValue = Annotated[str, Field(max_length=500)]


class TableUrl(Options):
    """A table for the service to fetch."""

    url: str = Field(max_length=MAX_URL, repr=False)
    """An s3, https or http URL that the operator allows. It is not kept."""


class CallbackTarget(Options):
    """Where to send a signed POST when the work ends, as Standard Webhooks specifies."""

    url: str = Field(max_length=MAX_URL, repr=False)
    """An https or http URL that the operator allows."""
    secret: SecretStr
    """`whsec_`, then 24 to 64 random bytes in base64. It is never shown again."""

    @field_validator("secret")
    @classmethod
    def _check_secret(cls, secret: SecretStr) -> SecretStr:
        before, _, key = secret.get_secret_value().partition(SECRET_PREFIX)
        try:
            usable = not before and len(base64.b64decode(key + "=" * (-len(key) % 4), validate=True)) in SECRET_BYTES
        except ValueError:
            usable = False
        if not usable:
            raise ValueError(
                "write whsec_ and then 24 to 64 random bytes in base64, as `echo whsec_$(openssl rand -base64 32)` does"
            )
        return secret


class Labelled(Options):
    labels: dict[LabelName, LabelValue] = Field({}, max_length=32)
    """The caller's own names and values, which listings can be filtered by."""

    @field_validator("labels", mode="before")
    @classmethod
    def _admit_null(cls, labels: Any) -> Any:
        return {} if labels is None else labels

    @field_validator("labels")
    @classmethod
    def _check_labels(cls, labels: dict[str, str]) -> dict[str, str]:
        for name, value in labels.items():
            if "=" in name:
                raise ValueError(f"the name {name!r} has a =, which a filter puts between name and value. Leave it out")
            if any(character < " " for character in name + value):
                raise ValueError(f"{name!r} has a line break or another control character. Leave it out")
        return labels


class Envelope(Labelled):
    callback: CallbackTarget | None = None

    @staticmethod
    def take_from(fields: Mapping[str, Any]) -> tuple["Envelope", dict[str, Any]]:
        """A request's envelope, checked, and its other fields."""
        others = dict(fields)
        return Envelope.parse({name: others.pop(name) for name in Envelope.model_fields if name in others}), others
