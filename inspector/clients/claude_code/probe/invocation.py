"""How Claude Code is made to build a request that goes nowhere, and what rules that out."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from inspector.clients.claude_code.versions import rules_for
from inspector.model.blocks import Json, as_blocks
from inspector.model.dry_run import DryRunOptions
from inspector.model.errors import InputError

PROGRAM = "claude"
HOME_FOLDERS = (".local/bin", ".claude/local")  # where its own installers put it
PROMPT = "hi"
MADE_UP_KEY = "dry-run"
MESSAGES_PATH = "/v1/messages"
MANAGED_MCP = "managed-mcp.json"
# With this on, the client creates package.json, .env and more in the project as it starts.
SCRUB_SWITCH = "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB"
OUTPUT_VARIABLES = ("TMPDIR", "CLAUDE_CODE_TMPDIR", "CLAUDE_CODE_DEBUG_LOGS_DIR")
# A project's settings could use these to make the programs that Claude Code starts, such as git,
# write a file or run the project's code.
_CLEARED = re.compile(
    r"(?:GIT|LD|DYLD|NODE|BUN|XDG|RIPGREP|GCONV|GLIBC|MALLOC|BASH_FUNC)_.*|PYTHON.*"
    r"|BASH_ENV|ENV|ZDOTDIR|SSLKEYLOGFILE",
    re.IGNORECASE,
)
_KEPT_AS_THE_USERS = ("HOME", "USERPROFILE", "SHELL", "COMSPEC")
# A call that a hook put off is carried out on resuming, before any request is made.
DEFERRED_CALL = b'"type":"hook_deferred_tool"'
REPLY_ROW = b'"type":"assistant"'

_RAW_BODIES = "OTEL_LOG_RAW_API_BODIES"
_WITHHELD = re.compile(
    r"ANTHROPIC_.*|_CLAUDE_.*|CLAUDE_CODE_USE_.*|AWS_BEARER_TOKEN_BEDROCK|.*_PROXY|GIT_TRACE.*"
    r"|CLAUDE.*_(?:OAUTH|TOKEN|KEY|SECRET)(?:_.*)?"
    # These tie it to the session that started us, or make it act before its first request.
    rf"|CLAUDECODE|CLAUDE_CODE_(?:ENTRYPOINT|SSE_PORT|RESUME_INTERRUPTED_TURN)|{_RAW_BODIES}",
    re.IGNORECASE,
)
# Flags that only shape the prompt, with the most values that each takes (None: any number).
_SAFE_FLAGS: dict[str, int | None] = {
    **dict.fromkeys(("--bare", "--safe-mode", "--restricted", "--disable-slash-commands"), 0),
    "--exclude-dynamic-system-prompt-sections": 0,
    **dict.fromkeys(("--model", "--agent", "--effort", "--permission-mode"), 1),
    **dict.fromkeys(("--setting-sources", "--system-prompt-snapshot"), 1),
    **dict.fromkeys(("--system-prompt", "--system-prompt-file"), 1),
    **dict.fromkeys(("--append-system-prompt", "--append-system-prompt-file"), 1),
    **dict.fromkeys(("--add-dir", "--tools", "--allowedTools", "--allowed-tools"), None),
    **dict.fromkeys(("--disallowedTools", "--disallowed-tools"), None),
}
_MCP_FLAGS: dict[str, int | None] = {"--mcp-config": None, "--strict-mcp-config": 0}


def overrides(set_by_project: Iterable[str], inherited: Mapping[str, str]) -> dict[str, str]:
    """The values that replace those of a project's variables which are unsafe in a dry run."""
    values = {
        name: "" if _CLEARED.fullmatch(name) else inherited.get(name.upper(), "")
        for name in set_by_project
        if _CLEARED.fullmatch(name) or name.upper() in _KEPT_AS_THE_USERS
    }
    # The names go on a command line, which on Windows may pass through cmd.exe.
    if odd := [name for name in values if not name.isidentifier()]:
        raise InputError(f"the project sets the variable {odd[0]!r}, which a dry run cannot clear")
    return values


def arguments(
    choices: DryRunOptions,
    session: str | None,
    model: str | None,
    flags: Sequence[str],
    variables: Mapping[str, str],
) -> tuple[str, ...]:
    _check_flags(flags, choices.mcp)
    settings: Json = {
        **({} if choices.hooks else {"disableAllHooks": True}),
        # An agent's opening prompt may call a skill that runs commands.
        "disableSkillShellExecution": True,
        # The sandbox puts placeholder files in .git.
        "sandbox": {"enabled": False},
        "env": {**variables, _RAW_BODIES: ""},
    }
    return (
        *("-p", PROMPT, "--no-session-persistence"),
        *(() if choices.mcp else ("--strict-mcp-config",)),
        *("--settings", json.dumps(settings)),
        *(("--resume", session, "--fork-session") if session else ()),
        *flags,
        *(("--model", model) if model else ()),
    )


def _check_flags(words: Sequence[str], mcp: bool) -> None:
    allowed = _SAFE_FLAGS | _MCP_FLAGS if mcp else _SAFE_FLAGS
    open_values: int | None = 0
    for word in words:
        if open_values == 1 or (open_values is None and not word.startswith("-")):
            open_values = open_values and 0
            continue
        name, attached, _ = word.partition("=")
        if name == "--settings":
            raise InputError(
                "a dry run uses Claude Code's --settings flag itself; put yours in a settings file"
            )
        if name not in allowed:
            needs = " without --allow-mcp" if name in _MCP_FLAGS else ""
            raise InputError(
                f"a dry run passes on only flags that shape the prompt: not {name}{needs}"
            )
        open_values = 0 if attached else allowed[name]
    if open_values == 1:
        raise InputError(f"Claude Code's flag {words[-1]} needs a value")


def environment(inherited: Mapping[str, str], listener: str, *, network: bool) -> dict[str, str]:
    """The variables of a dry run.

    Without `network`, the listener is its proxy too, and lets nothing through.
    """
    kept = {name: value for name, value in inherited.items() if not _WITHHELD.fullmatch(name)}
    proxy = inherited.get("https_proxy") or inherited.get("HTTPS_PROXY") if network else listener
    return {
        **kept,
        **({"HTTPS_PROXY": proxy} if proxy else {}),
        **({} if network else {"HTTP_PROXY": listener}),
        "ANTHROPIC_BASE_URL": listener,
        "ANTHROPIC_API_KEY": MADE_UP_KEY,
        # Without this, an `env` entry in any settings file can send the request elsewhere.
        "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
        "DISABLE_AUTOUPDATER": "1",
        # Should we be killed, the client then gives up at once.
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }


def direct_defaults(version: str) -> dict[str, str]:
    """What an older client turns off behind any base URL, and so behind ours."""
    return {} if rules_for(version).tool_search_behind_base_url else {"ENABLE_TOOL_SEARCH": "true"}


def reported_version(output: str) -> str | None:
    found = re.search(r"^(\d+\.\d+\.\d+)\S* \(Claude Code\)", output, re.MULTILINE)
    return found[1] if found else None


def policy_objection(policy: Json, choices: DryRunOptions) -> str | None:
    """Why these managed settings rule out a dry run. They outrank the ones that we pass."""
    for key, value in policy.items():
        if value and (key.startswith("forceLogin") or key == "forceRemoteSettingsRefresh"):
            return f"it sets {key}, and a dry run's dummy key would bypass that"
    if policy.get("policyHelper"):
        return "it leaves the policy to a program (policyHelper), so it cannot be checked"
    if policy.get("disableAllHooks") is False and not choices.hooks:
        return "it keeps hooks on (disableAllHooks), so a dry run works only if you allow hooks"
    if policy.get("disableSkillShellExecution") is False and not choices.hooks:
        return (
            "it lets skills run commands (disableSkillShellExecution), so a dry run works only "
            "if you allow hooks"
        )
    if isinstance(sandbox := policy.get("sandbox"), dict) and sandbox.get("enabled"):
        return "it keeps the sandbox on, which writes into the project's .git"
    return None


def main_request(bodies: Sequence[Json]) -> int:
    """Which request answers our prompt. A compaction or a side request may come before it."""

    def rank(index: int) -> tuple[bool, bool, int]:
        return bool(bodies[index].get("tools")), _ends_with_prompt(bodies[index]), -index

    return max(range(len(bodies)), key=rank)


def _ends_with_prompt(body: Json) -> bool:
    for message in reversed(body["messages"]):
        match message:
            case {"role": "user", "content": str() | list() as content}:
                blocks = as_blocks(content)
                return any(isinstance(b, dict) and b.get("text") == PROMPT for b in blocks)
    return False
