"""The operator's settings, from `KB_*` environment variables or a `.env` file.

`make docs` writes docs/reference/settings.md from the `Section` comments and the attributes' docstrings.
"""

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
# Other programs' variables, which .env may hold too.
NETWORK_VARIABLES = {
    "HF_ENDPOINT": "A mirror of the Hugging Face hub.",
    "HF_TOKEN": "Its token.",
    "HTTPS_PROXY": "The proxy for outgoing HTTPS requests.",
    "HTTP_PROXY": "The same, for plain HTTP.",
    "NO_PROXY": "The hosts that bypass the proxy.",
    "SSL_CERT_FILE": "A PEM file of authorities to trust, which replaces the system's.",
}
_SIX_MONTHS = 184  # The longest six, in days. The Marco Civil (art. 15) has access logs kept that long.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class RouteSettings(BaseModel):
    """What one chat route sets for itself, as `KB_ROUTE__<NAME>__MODEL` and so on."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    url: str | None = None
    """Its server."""
    key: SecretStr | None = None
    """Its key."""
    model: str | None = None
    """Its model, or `off`."""
    input_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Its price for reading."""
    output_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Its price for writing."""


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

    # Section: The base
    home: Path = Path(".kb")
    """The folder with all of one base's state, and its `rules.toml`."""
    database_url: SecretStr | None = None
    """Your own PostgreSQL, in place of the embedded one."""
    language: Language | None = None
    """`portuguese` (the default) or `english`, fixed at the first load."""
    timezone: ZoneInfo = ZoneInfo("America/Sao_Paulo")
    """The zone of schedules, reports and times without an offset."""
    workers: int = Field(default_factory=usable_cores, ge=1)
    """How many processes load at once; by default, one a core. Each opens up to five database connections."""
    range_size: int = Field(default=5000, ge=1)
    """How many tickets are cleaned and audited as one partition."""
    broker_url: SecretStr | None = None
    """A Redis through which `kb ui` hands runs to `kb worker`."""

    # Section: The source
    source_url: SecretStr | None = None
    """The helpdesk's database or API, with its login."""
    helpdesk_url: SecretStr | None = None
    """The API and login for writing notes and tickets, if not the source's."""
    attachments_dir: Path | None = None
    """The folder of attached files. Unset, no local attachment is opened."""
    cutoff_date: date | None = None
    """Load only tickets closed from this date on. `kb eval` suggests one."""
    customers_only: bool = False
    """Load only tickets that have a customer."""
    exclude: str | None = None
    """Customers, projects or queues to leave out, separated by commas. The base remembers the list; `none`
    empties it. A name that matches no ticket stops the load.
    """
    reconcile_at: time = time(2, 30)
    """When the whole source is read each day. Retention runs two hours later."""
    freshness_hours: float = Field(default=26, gt=0)
    """How far search may lag the source before `freshness` fails."""

    # Section: Privacy and retention
    sensitive: SensitivePolicy | None = None
    """Whether sensitive tickets stay out of search (`exclude`), stay on this machine (`local`, the default)
    or may leave (`send`). The base remembers it, so unsetting it loosens nothing.
    """
    erasure_key: SecretStr | None = None
    """The erasure list's key, in place of the home's `erasure.key`."""
    bruto_days: int | None = Field(default=None, ge=0, le=36_500)
    """How long tickets' unmasked text (`bruto`) is kept; by default, for ever."""
    log_days: int | None = Field(default=None, ge=0, le=36_500)
    """How long runs, questions, investigations and cached answers are kept; by default, for ever. It also
    covers superseded cleaning history, replaced corrections and settled events of the outbox.
    """
    conversation_days: Annotated[int, Field(ge=0, le=36_500)] | Forever | None = None
    """How long conversations are kept, or `forever`. It defaults to the shorter of the two above, or a new
    base's 90.
    """
    activity_days: int | None = Field(default=None, ge=0, le=36_500)
    """How long the officer's log is kept; by default `KB_LOG_DAYS`, or 184."""

    # Section: Backups
    backup_dir: Path | None = None
    """An existing folder for daily backups. Unset, none is scheduled."""
    backup_at: time | None = None
    """When they run; by default, three hours after `KB_RECONCILE_AT`."""
    backup_keep: int = Field(default=7, ge=1, le=3650)
    """How many backups the folder keeps."""
    backup_key_file: Path | None = None
    """The key, from `kb db key`, that encrypts backups. The file's last key encrypts, and any key in it may
    open a backup.
    """
    backup_recipients: str | None = None
    """More public keys (`age1…`) that open backups, separated by commas."""
    backup_unencrypted: bool = False
    """Let the folder take unencrypted backups."""
    backup_scratch_dir: Path | None = None
    """Where a backup is test-restored, unencrypted; by default, the home."""

    # Section: The server and sign-in
    public_url: str | None = None
    """The address where people open the page, with no path."""
    ticket_url: str | None = Field(default=None, pattern=r"^https?://\S*\{(id|key)\}\S*$")
    """A ticket's address in the helpdesk, containing `{id}` or `{key}`."""
    rate_limit: int = Field(default=3000, ge=1)
    """Requests a minute for each key or person, over all the server's processes."""
    server_processes: int | None = Field(default=None, ge=1, le=256)
    """How many processes answer; by default one a core, as far as memory and database connections allow."""
    oidc_issuer: str | None = None
    """The OpenID Connect provider's exact issuer. Unset, only keys sign in. Changing or unsetting it ends
    every session.
    """
    oidc_client_id: str | None = None
    """This server's client id at the provider."""
    oidc_client_secret: SecretStr | None = None
    """That client's secret."""
    oidc_scopes: str = "openid profile email"
    """The scopes to request."""
    oidc_groups_claim: str = "groups"
    """The claim that lists groups, or a path such as `realm_access.roles`."""
    oidc_contact: str | None = Field(default=None, max_length=200)
    """Whom a refused person should ask; it completes "fale com …"."""
    session_hours: float = Field(default=10, gt=0, le=720)
    """How long a session lasts, used or not. A change affects only later sign-ins."""
    session_idle_minutes: int = Field(default=60, ge=5, le=43_200)
    """How long an unused session lasts."""

    # Section: The webhook
    webhook_url: SecretStr | None = None
    """Where suggestions and new cases are posted."""
    webhook_secret: SecretStr | None = None
    """The signing secret, of 16 bytes or more."""
    webhook_checks: bool = False
    """Also post checks that fail and recover. Teach your receiver the new types first."""
    webhook_alerts: bool = False
    """Also post the chat's emergencies and requests for a person."""

    # Section: Search and embedders
    embedder: str | None = None
    """`pretrained` (the default), `history`, `local:NAME` or `api:NAME`. The base remembers it."""
    api_url: str | None = None
    """The address of an `api:` embedder; by default, OpenAI's. It is recorded with the model, so it may hold
    no credential. Unset, a stored model keeps its own.
    """
    api_key: SecretStr | None = None
    """That API's key, which searching needs too."""
    api_price: float = Field(default=0.13, ge=0)
    """Its price, in US dollars a million tokens."""
    questions_file: Path | None = None
    """Your own questions, for `kb eval` and the retrieval check."""

    # Section: Chat models
    spending_cap: float = Field(default=20, ge=0)
    """US dollars that embedders and chat models may cost in a calendar month."""
    chat_url: str | None = None
    """The base URL of an OpenAI-compatible server."""
    chat_key: SecretStr | None = None
    """Its key, which is sent to no other address."""
    chat_model: str | None = None
    """The model of every route. Setting it makes loads pay for case cards."""
    chat_input_price: float = Field(default=2.5, ge=0, allow_inf_nan=False)
    """US dollars a million tokens read. Both defaults are high on purpose; set 0 for your own server."""
    chat_output_price: float = Field(default=10, ge=0, allow_inf_nan=False)
    """US dollars a million tokens written."""
    chat_reasoning_tokens: int = Field(default=12_000, ge=0, le=1_000_000)
    """The extra tokens that a reasoning model may spend on one answer."""
    cards_per_run: int = Field(default=200, ge=1, le=1_000_000)
    """How many case cards one run writes."""
    route: dict[str, RouteSettings] = Field(default_factory=dict)
    """A route is one use of a chat model: `card`, `draft`, `judge`, `audit`, `investigation`, `conversation`,
    or one that your graph names. Each may override the settings above:
    """

    # Section: The chat and WhatsApp
    conversation_graph: Path | None = None
    """A TOML file that replaces the shipped conversation."""
    conversation_route: str = Field(default="local", pattern=r"^[a-z][a-z0-9_]{0,39}$")
    """The chat route that reads customers' free text; `local` uses none. A step or a graph that names a route
    of its own keeps it.
    """
    conversation_seconds: float = Field(default=20, gt=0, le=600)
    """How long a turn waits for a chat model."""
    whatsapp_app_secret: SecretStr | None = None
    """The Meta app's secret. Unset, WhatsApp is off."""
    whatsapp_verify_token: SecretStr | None = None
    """A random text, which you also give Meta."""
    whatsapp_token: SecretStr | None = None
    """Meta's access token, for `kb whatsapp send` alone. Keep it out of `.env`."""
    whatsapp_url: str = "https://graph.facebook.com/v23.0"
    """Meta's API."""

    # Section: Investigations
    investigation_planner: Literal["default", "model"] = "default"
    """With `model`, the `investigation` route chooses each probe."""
    investigation_threshold: float = Field(default=0.90, gt=0, le=1)
    """The confidence at which an investigation stops. An investigation keeps the threshold and the weights
    that it began with.
    """
    investigation_steps: int = Field(default=20, ge=1)
    """One run's budget of probes."""
    investigation_seconds: float = Field(default=50, gt=0, le=86_400)
    """Its budget of time."""
    investigation_tokens: int = Field(default=60_000, ge=0)
    """Its budget of model tokens."""
    weight_temporal: float = Field(default=0.35, ge=0, le=1)
    """The confidence that a correlation in time earns."""
    weight_independent: float = Field(default=0.30, ge=0, le=1)
    """The same, for two independent observations."""
    weight_precedent: float = Field(default=0.20, ge=0, le=1)
    """The same, for a precedent."""
    weight_uncontradicted: float = Field(default=0.15, ge=0, le=1)
    """The same, when nothing contradicts the cause. The sum is capped at 1."""

    # Section: Downloads and the network
    cache_dir: Path | None = None
    """Where PostgreSQL and the models are unpacked; by default, your account's cache. For root that is
    /var/cache/kb-assets.
    """
    offline_dir: Path | None = None
    """A folder from `kb fetch`. With it, nothing is downloaded. It comes before the mirrors."""
    pretrained_dir: Path | None = None
    """A folder with the pretrained embedder's `model.safetensors` and `sentencepiece.bpe.model`. It comes before
    `KB_OFFLINE_DIR` and the hub.
    """
    conda_url: SecretStr | None = None
    """A mirror of conda-forge, with its login."""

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
