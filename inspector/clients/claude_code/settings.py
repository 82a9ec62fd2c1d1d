"""One settings file of the client, read as strictly as the client reads it."""

import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field

from inspector.model.errors import InputError

# A malformed hook of these events makes the client ignore its whole file.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest")

_PermissionMode = Literal[
    "default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"
]


class Permissions(Struct, frozen=True, rename="camel"):
    """The `permissions` key of a settings file."""

    # An item of the wrong type is dropped alone.
    deny: tuple[Any, ...] = ()
    allow: tuple[Any, ...] = ()
    ask: tuple[Any, ...] = ()
    additional_directories: tuple[str, ...] = ()
    default_mode: _PermissionMode = "default"


class PluginConfig(Struct, frozen=True):
    """One entry of `pluginConfigs`."""

    options: dict[str, Any] = {}


class _Command(Struct, frozen=True, tag="command"):
    command: str
    timeout: Annotated[float, Meta(gt=0)] = 1
    condition: str = field(default="", name="if")


class _Prompt(Struct, frozen=True, tag="prompt"):
    prompt: str


class _Agent(_Prompt, frozen=True, tag="agent"):
    pass


class _Http(Struct, frozen=True, tag="http"):
    url: str


class _McpTool(Struct, frozen=True, tag="mcp_tool"):
    pass


class _Matcher(Struct, frozen=True):
    hooks: tuple[_Command | _Prompt | _Agent | _Http | _McpTool, ...]
    matcher: str = ""


class _GuardingHooks(Struct, frozen=True, rename="pascal"):
    """A malformed hook of any other event is dropped alone."""

    pre_tool_use: tuple[_Matcher, ...] | None = None
    permission_request: tuple[_Matcher, ...] | None = None


class _Script(Struct, frozen=True):
    type: Literal["command"]
    command: str


class _Attribution(Struct, frozen=True):
    commit: str = ""
    pr: str = ""


class _Sandbox(Struct, frozen=True):
    enabled: bool = False


class Settings(Struct, frozen=True, rename="camel"):
    """The keys that decide what loads, then those whose wrong type is known to void the file."""

    claude_md: str = ""
    claude_md_excludes: tuple[str, ...] = ()
    permissions: Permissions = Permissions()
    env: dict[str, Any] = {}
    model: str = ""
    auto_memory_enabled: bool | UnsetType = UNSET
    auto_memory_directory: str = ""
    enabled_plugins: dict[str, bool | list[str]] = {}
    plugin_configs: dict[str, PluginConfig] = {}

    managed_sources_behavior: Any = None

    agent: str = ""
    always_thinking_enabled: bool = False
    api_key_helper: str = ""
    attribution: _Attribution | bool = True
    auto_updates_channel: Literal["latest", "stable", "rc"] = "latest"
    available_models: tuple[str, ...] = ()
    aws_auth_refresh: str = ""
    company_announcements: tuple[str, ...] = ()
    fast_mode: bool = False
    file_suggestion: _Script | UnsetType = UNSET
    hooks: _GuardingHooks | str | list[Any] | None = None
    disable_bundled_skills: bool = False
    skill_listing_budget_fraction: float = 0
    skill_listing_max_desc_chars: float = 0
    skill_overrides: dict[str, Literal["on", "name-only", "user-invocable-only", "off"]] = {}
    include_git_instructions: bool = False
    plans_directory: str = ""
    schema: str = field(default="", name="$schema")
    skip_dangerous_mode_permission_prompt: bool = False
    spinner_tips_enabled: bool = False
    worktree: dict[str, Any] = {}
    cleanup_period_days: Annotated[float, Meta(gt=0, multiple_of=1)] = 30
    disable_all_hooks: bool = False
    enable_all_project_mcp_servers: bool = False
    include_co_authored_by: bool = False
    language: str = ""
    output_style: str = ""
    respect_gitignore: bool = False
    sandbox: _Sandbox = _Sandbox()
    status_line: _Script | UnsetType = UNSET


def parse_settings(text: str, path: str, *, managed: bool = False) -> Settings:
    """Parse a settings file.

    Raises InputError for a file that the client ignores whole. In managed settings a key of the
    wrong type is dropped alone.
    """
    data = parse_json_object(text, path)
    for event in GUARD_EVENTS:
        if data.get(event) and not managed:
            raise InputError(f'{event} stands outside "hooks"', path, line_of_key(text, event))
    hooks = data.get("hooks")
    if isinstance(hooks, list) and any(isinstance(one, dict) for one in hooks) and not managed:
        cause = '"hooks" is a list, and must be an object with a list for each event'
        raise InputError(cause, path, line_of_key(text, "hooks"))
    for key in list(data):
        try:
            msgspec.convert({key: data[key]}, Settings)
        except (msgspec.ValidationError, UnicodeError) as error:
            if not managed:
                line = line_of_key(text, key)
                expected = str(error).replace("`", "").replace(" - at $.", " at ")
                raise InputError(f"{key} has a wrong value ({expected})", path, line) from error
            del data[key]
    return msgspec.convert(data, Settings)


def parse_json_object(text: str, path: str) -> dict[str, Any]:
    """A JSON file's object. Raises InputError with the cause in plain words."""
    text = text.removeprefix("\ufeff")
    try:
        # The standard parser, since it says on which line the syntax fails.
        data = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise InputError(f"it is not strict JSON ({_syntax(error)})", path, error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise InputError("its JSON is nested too deeply, or a number is too long", path) from error
    if not isinstance(data, dict):
        raise InputError("it does not contain a JSON object", path, 1)
    return data


def hook_group_fault(group: object) -> str | None:
    """What is wrong with one entry of a hook event's list."""
    try:
        msgspec.convert(group, _Matcher)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause, _, place = str(error).replace("`", "").partition(" - at $")
        key = place.rpartition(".")[2].partition("[")[0]
        if "missing" in cause:
            return f'it has no "{cause.split()[-1]}"'
        return f'"{key}" has a wrong value ({cause})' if key else "it is not an object"
    return None


def has_broken_guard(data: dict[str, Any]) -> bool:
    """Whether a PreToolUse or PermissionRequest hook is malformed, or stands outside `hooks`."""
    try:
        msgspec.convert({"hooks": data.get("hooks")}, Settings)
    except (msgspec.ValidationError, UnicodeError):
        return isinstance(data["hooks"], dict)
    return any(data.get(event) for event in GUARD_EVENTS)


def line_of_key(text: str, key: str) -> int | None:
    at = text.find(f'"{key}"')
    return text.count("\n", 0, at) + 1 if at >= 0 else None


def _syntax(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if "\0" in error.doc:
        return "it is not saved as UTF-8"
    if rest.startswith(("//", "/*")):
        return "a comment"
    if (before.endswith(",") and rest[:1] in ("}", "]")) or "trailing comma" in error.msg:
        return "a comma before a closing bracket"
    return error.msg.removesuffix(" at").lower()


def is_on(value: str) -> bool:
    return value.strip().lower() in ("1", "true", "yes", "on")


def is_off(value: str) -> bool:
    return value.strip().lower() in ("0", "false", "no", "off")


def is_approved(state: bytes, project_key: str) -> bool:
    """Whether `.claude.json` lets this project import files from outside the working directory."""
    try:
        project = json.loads(state)["projects"][project_key]
        return bool(project["hasClaudeMdExternalIncludesApproved"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
