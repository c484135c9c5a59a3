"""The plugin's settings. The error messages and docs/config.md derive from this one model."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from .errors import ConfigError

ENV_PREFIX = "DSH_NEATMEM_"
Mode = Literal["read-write", "read-only", "write-only", "pause"]


def _not_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError
    return value


def _url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError
    if parts.query or parts.fragment or not value.isprintable() or " " in value:
        raise ValueError
    return value.rstrip("/")


def _header_value(key: SecretStr) -> SecretStr:
    value = key.get_secret_value().strip()
    if not (value.isascii() and value.isprintable()):
        raise ValueError
    return SecretStr(value)


def _key(default: object, allowed: str, meaning: str, **rules: Any) -> Any:
    return Field(default, description=meaning, json_schema_extra={"allowed": allowed}, **rules)


def _switch(default: bool, meaning: str) -> Any:
    return _key(default, "true or false", meaning)


def _count(default: int, least: int, most: int, meaning: str) -> Any:
    return _key(default, f"a whole number from {least} to {most}", meaning, ge=least, le=most)


Count = Annotated[int, BeforeValidator(_not_bool)]
# NeatMem reads "*" as every user, and cannot flush an id that holds whitespace.
_ID = r"[^\s*\x00-\x1f]"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True, coerce_numbers_to_str=True
    )

    enabled: bool = _switch(True, "Off, the plugin does nothing at all.")
    recall_enabled: bool = _switch(True, "Add recalled memories to turns.")
    capture_enabled: bool = _switch(True, "Send finished turns to the server.")
    tools_enabled: bool = _switch(True, "Give the model the five memory tools.")
    server: Literal["external", "bundled"] = _key(
        "external", "external or bundled", "Where memories live. Naming a `baseUrl` means `external`."
    )
    base_url: Annotated[str, AfterValidator(_url)] = _key(
        "http://localhost:8790", "an http:// or https:// URL", "The external server."
    )
    api_key: Annotated[SecretStr, AfterValidator(_header_value)] = _key(
        SecretStr(""), "printable ASCII text", "Sent as `Authorization: Token …`, and never logged."
    )
    user_id: str = _key(
        "default", "1 to 200 characters, with no space or *", "Whose memory.", pattern=f"^{_ID}{{1,200}}$"
    )
    agent_id: str = _key(
        "",
        "up to 200 characters, with no space or *",
        "If set, the one scope for everything, in place of user, project and session scopes.",
        pattern=f"^{_ID}{{0,200}}$",
    )
    project: str = _key("", "text", "A project name to use in place of the git repository or folder.")
    recall_scope: Literal["project", "user"] = _key(
        "project", "project or user", "`user` recalls from all projects and names the source of each hit."
    )
    recall_timeout_ms: Count = _count(3000, 50, 3000, "The longest that a turn waits for recall.")
    top_k: Count = _count(10, 1, 50, "Search hits for each turn.")
    search_threshold: Annotated[float, BeforeValidator(_not_bool)] = _key(
        0.3, "a number from 0 to 1", "The lowest score that is recalled.", ge=0, le=1
    )
    context_max_chars: Count = _count(6000, 300, 100_000, "The size of a turn's recall, frame included.")
    briefing_max_chars: Count = _count(
        3000, 0, 100_000, "The part of that for a conversation's opening briefing; 0 turns it off."
    )
    tool_result_max_chars: Count = _count(1200, 400, 100_000, "The size of a tool's result.")
    idle_flush_ms: Count = _count(
        120_000,
        100,
        86_400_000,
        "After this long a pause, a conversation is extracted, and distilled if that is on.",
    )
    embedding_model: str = _key(
        "", "text", "The bundled server's models: hub names or folders, with commas between; or `none`."
    )
    distill_provider: str = _key("", "text", "The DSH provider whose `distillModel` sums up conversations.")
    distill_model: str = _key("", "text", "Empty leaves distillation off.")
    distill_daily_tokens: Count = _count(200_000, 0, 100_000_000, "Distillation's budget for a day.")
    projection_dir: str = _key("", "text", "Where MEMORY.md and USER.md go; empty is `<DSH_HOME>/neatmem`.")
    webui_allow_remote: bool = _switch(False, "Let logged-in browsers on other machines open the panel.")
    python: str = _key("", "text", "The Python that runs the plugin; empty is the one that installed it.")

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)  # load_settings layers the sources, to know where each value came from

    @property
    def server_name(self) -> str:
        """The server, safe to print, and equal for equal servers: the ledger is keyed by it."""
        if self.server == "bundled":
            return "bundled"
        url = urlsplit(self.base_url)
        host = url.hostname or ""
        if host in ("127.0.0.1", "::1"):
            host = "localhost"
        elif ":" in host:
            host = f"[{host}]"
        port = "" if url.port in (None, {"http": 80, "https": 443}[url.scheme]) else f":{url.port}"
        return f"{url.scheme}://{host}{port}{url.path}"


KEYS = {to_camel(name): name for name in Settings.model_fields}


def allowed_values(name: str) -> str:
    extra = Settings.model_fields[name].json_schema_extra
    assert isinstance(extra, dict)
    return str(extra["allowed"])


def _fields(row: object) -> dict[str, Any]:
    if not isinstance(row, Mapping):
        raise ConfigError(f"config is {row!r}; it must be a mapping of keys to values.")
    for key in row:
        if key not in KEYS:
            spellings = {known.lower(): known for known in KEYS}
            close = difflib.get_close_matches(str(key).lower(), spellings, n=1)
            hint = f"Did you mean {spellings[close[0]]}?" if close else f"The keys are {', '.join(KEYS)}."
            raise ConfigError(f"{key} is not a config key. {hint}")
    return {KEYS[key]: value for key, value in row.items() if value is not None}


def load_settings(
    row: object = None, record: Mapping[str, Any] | None = None, env: Mapping[str, str] | None = None
) -> Settings:
    """Take each key from the user's `row`, else a variable, else install's `record`, else the default."""
    source = EnvSettingsSource(Settings)
    if env is not None:
        source.env_vars = {name.lower(): value for name, value in env.items() if value}
    variables, patch = source(), _fields({} if row is None else row)
    installed = _fields({key: value for key, value in (record or {}).items() if key in KEYS})
    values: dict[str, Any] = {}
    for layer in (installed, variables, patch):
        values |= ({"server": "external"} if "base_url" in layer else {}) | layer
    try:
        settings = Settings(**values)
    except ValidationError as error:
        problems = []
        for name in dict.fromkeys(str(found["loc"][0]) for found in error.errors()):
            origin = f" (from {ENV_PREFIX}{name.upper()})" if name in variables.keys() - patch.keys() else ""
            secret = name == "api_key" or (name == "base_url" and "@" in str(values[name]))
            shown = "not valid" if secret else repr(values[name])[:200]
            problems.append(f"{to_camel(name)}{origin} is {shown}; it must be {allowed_values(name)}.")
        raise ConfigError(" ".join(problems)) from None
    if bool(settings.distill_provider) != bool(settings.distill_model):
        raise ConfigError("distillProvider and distillModel must be set together, or both left empty.")
    return settings
