"""The operator's settings, from `KB_*` environment variables or a `.env` file."""

import os
from datetime import date, time
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from kb_assets.errors import KbError

Language = Literal["portuguese", "english"]
SensitivePolicy = Literal["exclude", "local", "send"]
DEFAULT_LANGUAGE: Language = "portuguese"
ENV_FILE = Path(".env")


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="KB_",
        env_file=ENV_FILE,
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        validate_default=True,
    )

    home: Path = Path(".kb")
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None  # Redis. When set, `kb ui` hands its runs to `kb worker`.
    source_url: SecretStr | None = None  # A helpdesk's database, with its login.
    language: Language | None = None  # Unset means the base's own, or the default for a new base.
    cutoff_date: date | None = None
    customers_only: bool = False
    timezone: ZoneInfo = ZoneInfo("America/Sao_Paulo")
    embedder: str | None = None  # Unset means the base's own, or the history model for a new base.
    api_url: str | None = None  # Unset means the stored model's own, or OpenAI's for a new one.
    api_key: SecretStr | None = None
    api_price: float = Field(default=0.13, ge=0)  # US dollars a million tokens.
    spending_cap: float = Field(default=20, ge=0)  # US dollars a calendar month.
    sensitive: SensitivePolicy | None = None  # Unset means the base's own, at first local.
    erasure_key: SecretStr | None = None  # Unset means the file in the home.
    bruto_days: int | None = Field(default=None, ge=0, le=36_500)
    log_days: int | None = Field(default=None, ge=0, le=36_500)
    ticket_url: str | None = Field(default=None, pattern=r"^https?://\S*\{(id|key)\}\S*$")
    webhook_url: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    rate_limit: int = Field(default=3000, ge=1)  # Requests a minute for each key.
    reconcile_at: time = time(2, 30)
    freshness_hours: float = Field(default=26, gt=0)
    range_size: int = Field(default=5000, ge=1)
    workers: int = Field(default_factory=_usable_cores, ge=1)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("language", "sensitive", mode="before")
    @classmethod
    def _any_case(cls, choice: object) -> object:
        return choice.strip().lower() if isinstance(choice, str) else choice

    @property
    def rules_file(self) -> Path:
        return self.home / "rules.toml"

    @property
    def key_file(self) -> Path:
        return self.home / "erasure.key"

    @property
    def erasures_file(self) -> Path:
        return self.home / "erasures.jsonl"

    def environment(self) -> dict[str, str]:
        """These settings as variables, for a child process that may start in another folder."""
        return {
            f"KB_{name.upper()}": value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            for name, value in self
            if value is not None
        }


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # The value is left out: it may be a credential in the wrong variable.
        problem = error.errors(include_input=False)[0]
        name = f"KB_{str(problem['loc'][0]).upper()}"
        reason = "not a known time zone" if problem["type"].startswith("zoneinfo") else problem["msg"]
        raise KbError("bad_setting", f"{name}: {reason}. Correct it in the environment or .env.") from None
