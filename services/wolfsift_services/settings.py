"""Everything that an operator can set. Each field is read from the variable WOLFSIFT_ + its name."""

import os
import re
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from wolfsift.limits import Limits
from wolfsift_contract.errors import InvalidInput

PREFIX = "WOLFSIFT_"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def _cores() -> int:
    from joblib import cpu_count  # It knows a container's quota.

    return cpu_count()


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    data_dir: Path = Path("~/.wolfsift")
    database_url: str | None = Field(None, repr=False)
    """By default, SQLite in the data folder."""
    redis_url: str | None = Field(None, repr=False)
    """`wolfsift serve` starts its own unless one is named."""
    storage_url: str | None = Field(None, repr=False)
    """By default, a folder in the data folder."""
    api_keys: Annotated[list[tuple[str, SecretStr]], NoDecode] = []
    """Owners' names and their secrets. A name may have several, so that a secret can be replaced."""
    allowed_sources: Annotated[list[str], NoDecode] = []
    """Prefixes of the URLs that datasets may be fetched from."""
    allowed_callbacks: Annotated[list[str], NoDecode] = []
    """Prefixes of the URLs that callbacks may be sent to."""
    callback_retry_hours: float = Field(72, ge=0)
    """A callback that still fails this long after its work ended is given up."""
    root_path: str = ""
    """The prefix under a proxy, such as /wolfsift. It never ends in a slash."""
    workers: int = Field(default_factory=_cores, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    lease_seconds: float = Field(15, gt=0)
    """A search whose worker is silent for this long goes back to the queue."""
    sweep_seconds: float = Field(2, gt=0)
    max_attempts: int = Field(5, ge=1)
    """A search that loses its worker this often fails its job."""
    max_queued_jobs: int = Field(10_000, ge=1)
    """Unfinished jobs of one owner."""
    max_queued_searches: int = Field(1_000_000, ge=1)
    """Searches in one owner's unfinished jobs."""
    max_stored_bytes: int = Field(100 * 2**30, ge=1)
    """One owner's datasets, models and reports."""
    max_study_searches: int = Field(100_000, ge=1)
    max_read_seconds: float = Field(900, gt=0)
    """The time to read one upload, draw one report, or answer one request for predictions."""
    retention_days: float | None = Field(None, gt=0)
    """Finished jobs and studies are deleted after this long."""
    cache_bytes: int = Field(256 * 2**20, ge=0)
    """Loaded tables and models that each process keeps, besides the latest."""

    @classmethod
    def load(cls, **options: Any) -> Self:
        """Read the environment. Options that are not None take precedence."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            # pydantic's own message quotes the value, which may be a secret.
            faults = (f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
            raise InvalidInput("; ".join(faults).replace("Value error, ", "")) from None

    @field_validator("api_keys", mode="before")
    @classmethod
    def _split_keys(cls, keys: Any) -> Any:
        if not isinstance(keys, str):
            return keys
        pairs = [tuple(part.strip() for part in pair.split(":", 1)) for pair in keys.split(",")]
        if not all(len(pair) == 2 and all(pair) for pair in pairs):
            raise ValueError("write name:secret pairs, separated by commas")
        if len({secret for _, secret in pairs}) < len(pairs):
            raise ValueError("two keys have the same secret")
        return pairs

    @field_validator("allowed_sources", "allowed_callbacks", mode="before")
    @classmethod
    def _split_prefixes(cls, prefixes: Any) -> Any:
        return [each.strip() for each in prefixes.split(",") if each.strip()] if isinstance(prefixes, str) else prefixes

    @field_validator("allowed_sources", "allowed_callbacks")
    @classmethod
    def _check_prefixes(cls, prefixes: list[str], info: ValidationInfo) -> list[str]:
        if not prefixes:
            return prefixes
        from wolfsift_services.addresses import SOURCES, WEB, check_prefixes  # Brings httpx.

        return check_prefixes(prefixes, SOURCES if info.field_name == "allowed_sources" else WEB)

    @field_validator("root_path")
    @classmethod
    def _check_root(cls, path: str) -> str:
        if not re.fullmatch(r"(/(?!\.+(/|$))[\w.~-]+)*/?", path, re.ASCII):
            raise ValueError("write a path such as /wolfsift, of letters, digits and - . _ ~")
        return path.rstrip("/")

    @field_validator("data_dir")
    @classmethod
    def _anchor(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @cached_property
    def limits(self) -> Limits:
        """The limits alone, without the secrets."""
        return Limits(**{name: getattr(self, name) for name in Limits.model_fields})

    @property
    def spool(self) -> Path:
        """Where uploads lie while they are read."""
        return self.data_dir / "spool"

    def make_data_dir(self) -> None:
        try:
            self.data_dir.mkdir(0o700, parents=True, exist_ok=True)
            # A folder that holds other things, or is another user's, is not ours to lock. The umask guards our files.
            if not any(self.data_dir.iterdir()) and self.data_dir.stat().st_uid == os.getuid():
                self.data_dir.chmod(0o700)
            self.spool.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise InvalidInput(f"The data folder {self.data_dir} cannot be used: {error.strerror}.") from None
