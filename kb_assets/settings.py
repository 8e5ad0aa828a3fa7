"""The operator's settings, from `KB_*` environment variables or a `.env` file."""

import os
from datetime import date, time
from pathlib import Path
from typing import Annotated, Final, Literal
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from kb_assets.errors import KbError

Language = Literal["portuguese", "english"]
SensitivePolicy = Literal["exclude", "local", "send"]
Forever = Literal["forever"]
FOREVER: Final = "forever"
DEFAULT_LANGUAGE: Language = "portuguese"
ENV_FILE = Path(".env")
SECRET_BACKUP_KEY = "AGE-SECRET-KEY-"  # How one begins.
NETWORK_VARIABLES = ("HF_ENDPOINT", "HF_TOKEN", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE")
_SIX_MONTHS = 184  # The longest six, in days. The Marco Civil (art. 15) has access logs kept that long.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class RouteSettings(BaseModel):
    """What one chat route sets for itself, as `KB_ROUTE__<NAME>__MODEL` and so on."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    url: str | None = None
    key: SecretStr | None = None
    model: str | None = None
    input_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    output_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="KB_",
        env_file=ENV_FILE,
        env_ignore_empty=True,
        env_nested_delimiter="__",
        extra="ignore",
        frozen=True,
        validate_default=True,
    )

    home: Path = Path(".kb")
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None  # Redis. When set, `kb ui` hands its runs to `kb worker`.
    source_url: SecretStr | None = None  # A helpdesk's database or API, with its login.
    helpdesk_url: SecretStr | None = None  # The API to write to. Unset means the source's.
    attachments_dir: Path | None = None  # Unset means that no attached file is opened.
    language: Language | None = None  # Unset means the base's own, or the default for a new base.
    cutoff_date: date | None = None
    customers_only: bool = False
    exclude: str | None = None  # Unset means the base's own list.
    timezone: ZoneInfo = ZoneInfo("America/Sao_Paulo")
    embedder: str | None = None  # Unset means the base's own, or `pretrained` for a new base.
    pretrained_dir: Path | None = None  # Unset means that its files come from the hub.
    cache_dir: Path | None = None  # Unset means the account's own cache.
    offline_dir: Path | None = None  # What `kb fetch` wrote. When set, nothing is downloaded.
    conda_url: SecretStr | None = None  # A mirror of conda-forge, with its login.
    api_url: str | None = None  # Unset means the stored model's own, or OpenAI's for a new one.
    api_key: SecretStr | None = None
    api_price: float = Field(default=0.13, ge=0)  # US dollars a million tokens.
    spending_cap: float = Field(default=20, ge=0)  # US dollars a calendar month.
    chat_url: str | None = None
    chat_key: SecretStr | None = None
    chat_model: str | None = None
    # US dollars a million tokens. High, so that the cap errs on the safe side until they are set.
    chat_input_price: float = Field(default=2.5, ge=0, allow_inf_nan=False)
    chat_output_price: float = Field(default=10, ge=0, allow_inf_nan=False)
    chat_reasoning_tokens: int = Field(default=12_000, ge=0, le=1_000_000)  # On top of an answer's own.
    route: dict[str, RouteSettings] = Field(default_factory=dict)
    cards_per_run: int = Field(default=200, ge=1, le=1_000_000)
    sensitive: SensitivePolicy | None = None  # Unset means the base's own, at first local.
    erasure_key: SecretStr | None = None  # Unset means the file in the home.
    bruto_days: int | None = Field(default=None, ge=0, le=36_500)
    log_days: int | None = Field(default=None, ge=0, le=36_500)
    conversation_days: Annotated[int, Field(ge=0, le=36_500)] | Forever | None = None
    activity_days: int | None = Field(default=None, ge=0, le=36_500)
    conversation_graph: Path | None = None  # Unset means the shipped one.
    conversation_route: str = Field(default="local", pattern=r"^[a-z][a-z0-9_]{0,39}$")
    conversation_seconds: float = Field(default=20, gt=0, le=600)  # How long a turn waits for a chat model.
    questions_file: Path | None = None  # Unset means that search is measured on the history alone.
    ticket_url: str | None = Field(default=None, pattern=r"^https?://\S*\{(id|key)\}\S*$")
    webhook_url: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    webhook_checks: bool = False  # A receiver may take any event for one of the types that it knows.
    webhook_alerts: bool = False  # Likewise.
    whatsapp_app_secret: SecretStr | None = None  # Unset means that the channel is off.
    whatsapp_verify_token: SecretStr | None = None
    whatsapp_token: SecretStr | None = None  # Only the sender holds it.
    whatsapp_url: str = "https://graph.facebook.com/v23.0"
    public_url: str | None = None  # Where people open the page, behind the TLS proxy.
    oidc_issuer: str | None = None  # Unset means that only keys sign in.
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_scopes: str = "openid profile email"
    oidc_groups_claim: str = "groups"
    oidc_contact: str | None = Field(default=None, max_length=200)  # Whom a refused person is told to ask.
    session_hours: float = Field(default=10, gt=0, le=720)
    session_idle_minutes: int = Field(default=60, ge=5, le=43_200)
    rate_limit: int = Field(default=3000, ge=1)  # Requests a minute for each key.
    reconcile_at: time = time(2, 30)
    backup_dir: Path | None = None  # Unset means that no backup is scheduled.
    backup_at: time | None = None
    backup_keep: int = Field(default=7, ge=1, le=3650)
    backup_key_file: Path | None = None
    backup_recipients: str | None = None  # More public keys that open a backup.
    backup_unencrypted: bool = False  # Whether the folder may take unencrypted backups.
    backup_scratch_dir: Path | None = None  # Unset means the home.
    freshness_hours: float = Field(default=26, gt=0)
    investigation_planner: Literal["default", "model"] = "default"
    investigation_threshold: float = Field(default=0.90, gt=0, le=1)
    investigation_steps: int = Field(default=20, ge=1)
    investigation_seconds: float = Field(default=50, gt=0, le=86_400)
    investigation_tokens: int = Field(default=60_000, ge=0)
    weight_temporal: float = Field(default=0.35, ge=0, le=1)
    weight_independent: float = Field(default=0.30, ge=0, le=1)
    weight_precedent: float = Field(default=0.20, ge=0, le=1)
    weight_uncontradicted: float = Field(default=0.15, ge=0, le=1)
    range_size: int = Field(default=5000, ge=1)
    workers: int = Field(default_factory=usable_cores, ge=1)
    server_processes: int | None = Field(default=None, ge=1, le=256)
    """The processes of `kb serve`. Unset, one for each core, as far as memory and connections allow."""

    @field_validator(
        *("home", "attachments_dir", "pretrained_dir", "cache_dir", "offline_dir", "conversation_graph"),
        *("questions_file", "backup_dir", "backup_key_file", "backup_scratch_dir"),
    )
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().resolve()

    @field_validator("backup_key_file", "backup_recipients", mode="before")
    @classmethod
    def _no_secret_key(cls, value: object) -> object:
        if SECRET_BACKUP_KEY in str(value).upper():
            raise ValueError("a secret key belongs in a file, whose path goes in KB_BACKUP_KEY_FILE")
        return value

    @field_validator("conversation_days", mode="before")
    @classmethod
    def _days_or_forever(cls, term: object) -> object:
        if isinstance(term, str) and not (term := term.strip().lower()).isdecimal() and term != FOREVER:
            raise ValueError(f"give a number of days, or {FOREVER}")
        return term

    @field_validator("language", "sensitive", mode="before")
    @classmethod
    def _any_case(cls, choice: object) -> object:
        return choice.strip().lower() if isinstance(choice, str) else choice

    @property
    def conversations_last(self) -> int | Forever | None:
        """In days. They are unmasked text and a log at once, so unset, the shorter of those terms holds.

        None means that no setting speaks of them, which leaves the base's own term.
        """
        others = [days for days in (self.bruto_days, self.log_days) if days is not None]
        return min(others, default=None) if self.conversation_days is None else self.conversation_days

    @property
    def activity_lasts(self) -> int:
        """In days. The officer's log says what each employee did, so it always has a term."""
        return next(days for days in (self.activity_days, self.log_days, _SIX_MONTHS) if days is not None)

    @property
    def backup_time(self) -> time:
        """By default an hour after retention, so that a backup does not keep what has just expired."""
        return self.backup_at or self.reconcile_at.replace(hour=(self.reconcile_at.hour + 3) % 24)

    @property
    def backup_days(self) -> int | None:
        """How long the daily backups keep what the base has erased, while they run and restore."""
        return self.backup_keep if self.backup_dir else None

    @property
    def encrypts_backups(self) -> bool:
        return bool(self.backup_key_file or self.backup_recipients)

    @property
    def rules_file(self) -> Path:
        return self.home / "rules.toml"

    @property
    def key_file(self) -> Path:
        return self.home / "erasure.key"

    @property
    def revocations_file(self) -> Path:
        return self.home / "revocations.jsonl"

    @property
    def erasures_file(self) -> Path:
        return self.home / "erasures.jsonl"

    @property
    def copies_folder(self) -> Path:
        return self.home / "copies"

    def environment(self) -> dict[str, str]:
        """These settings as variables, for a child process that may start in another folder."""
        routes = [
            (f"route__{route}__{name}", value) for route, own in self.route.items() for name, value in own
        ]
        return {
            f"KB_{name.upper()}": value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            for name, value in (*self, *routes)
            if value is not None and name != "route"
        }

    def environment_of_runs(self) -> dict[str, str]:
        """These settings for Dagster, with a word over any WhatsApp token in the environment or .env."""
        return {**self.environment(), "KB_WHATSAPP_TOKEN": "withheld"}


def _export_for_downloads(settings: Settings) -> Settings:
    """Downloads and their libraries read the environment, which every child process inherits."""
    own = settings.environment()
    os.environ.update(
        {name: own[name] for name in ("KB_CACHE_DIR", "KB_OFFLINE_DIR", "KB_CONDA_URL") if name in own}
    )
    for written, value in dotenv_values(ENV_FILE).items():
        if value and (name := written.upper()) in NETWORK_VARIABLES and not os.environ.get(name):
            os.environ[name] = str(Path(value).expanduser().resolve()) if name == "SSL_CERT_FILE" else value
    return settings


def read_settings() -> Settings:
    try:
        return _export_for_downloads(Settings())
    except ValidationError as error:
        # The value is left out: it may be a credential in the wrong variable.
        problem = error.errors(include_input=False)[0]
        place = problem["loc"][: 3 if problem["loc"][0] == "route" else 1]
        name = f"KB_{'__'.join(map(str, place)).upper()}"
        reason = "not a known time zone" if problem["type"].startswith("zoneinfo") else problem["msg"]
        raise KbError("bad_setting", f"{name}: {reason}. Correct it in the environment or .env.") from None
    except SettingsError:
        raise KbError("bad_setting", "Write a route's setting as KB_ROUTE__<NAME>__MODEL=value.") from None
    except ValueError:
        raise KbError(
            "bad_setting", f"{ENV_FILE} holds a NUL, or is not UTF-8. Save it again as plain text."
        ) from None
