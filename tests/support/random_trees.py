"""Seeded random loading cases: small trees crowded with whatever the client treats specially."""

import json
import posixpath
import random

FOLDERS = ("/w", "/w/app", "/w/app/src", "/w/app/src/api", "/w/app/docs", "/w/lib")
STARTS = ("/w/app", "/w/app", "/w/app", "/w/app/src", "/w")
CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
RULES = (".claude/rules/a.md", ".claude/rules/b.md", ".claude/rules/deep/c.md")
NOTES = ("notes.md", "my_guide.md", "plan.txt", "old.mdx", "two words.md")
SOURCES = ("main.py", "View.TS", "[id]/page.tsx", ".env.py", "test/a_test.py")
PERSONAL = (
    *("/home/u/.claude/CLAUDE.md", "/home/u/.claude/rules/u.md", "/home/u/notes.md"),
    *("/etc/claude-code/CLAUDE.md", "/etc/claude-code/.claude/rules/m.md"),
    "/home/u/.claude/projects/-w-app/memory/MEMORY.md",
)
IMPORTS = (
    *["@{}"] * 8,
    *("See @{}.", "See @{}, too", "**@{}**", "_@{}_", "`@{}`", "(@{})", "x@{}", "@{}#top"),
    *("- @{}", "- `cat @{} now`", "1. a\n   - @{}", "- a\n\n  @{}", "- [ ] @{}", "> @{}"),
    *("# @{}", "@{}\n===", "| a | @{} |", "[@{}](x)", "![@{}](x)", "[x](@{})", "[x]: @{}"),
    *("```\n@{}\n```", "~~~\n@{}", "    @{}", "<!-- @{} -->", "<!-- x --> @{}", "a <!-- @{} -->"),
    *("<div>\n@{}\n</div>", "<rules>\n\n@{}\n\n</rules>", "<b>@{}</b>", "@{}<br>", "@{}\\\nx"),
    *("见 @{}。", "见\u3000@{}", "\\@{}", "~~@{}~~", "> - `a @{} b`", "- > `a @{} b`", "`x`@{}"),
)
FILLERS = (
    "<!-- aside -->",
    "  <!-- a\nb -->",
    "<!-- a --> kept",
    "---",
    "- <!-- c -->\n",
    "",
    "\t",
)
PATTERNS = (
    *("src/**", "**/*.py", "*.ts", "src/api/*", "api", "api/", "/src", "./src/**", "docs/**/*"),
    *("**/*.{py,tsx}", "{src,docs}/**", "!**/test/**", "**", "*", "src/*/main.py", "**/[id]/*"),
    *("**/\\[id\\]/*", "app/**", "SRC/**/*.PY", "?ain.py", "[a-m]*.py", "src/**.py", "**/test"),
)
FRONT_MATTER = (
    *['paths:\n  - "{0}"\n  - "{1}"'] * 4,
    *("paths: {0}", "paths: {0}, {1}", "paths: ['{0}', '{1}']", "paths:\n- {0}", "globs: {0}"),
    *("title: a: b\npaths: '{0}'", "paths:\n\t- '{0}'", "paths: >\n  {0}", "paths: {0} # why"),
)
EXCLUDES = ("**/CLAUDE.local.md", "**/rules/**", "/w/CLAUDE.md", "**/src/*.md", "**/{a,notes}.md")
DENIALS = ("./docs/**", "notes.md", "//w/lib/**", "/src/**", "**/rules/b.md", "AGENTS.md")
MODES = ("claude-md-and-agents-md", "claude-md-and-agents-md", "claude-md", "managed-only")


def random_case(seed):
    chance = random.Random(seed)
    cwd = chance.choice(STARTS)
    shares = {
        CLAUDE_FILES: chance.choice((0, 0.15, 0.4)),
        AGENTS_FILES: chance.choice((0, 0.4)),
        RULES: 0.2,
        NOTES: 0.2,
    }
    texts = [
        f"{folder}/{name}"
        for folder in FOLDERS
        for names, share in shares.items()
        for name in names
        if chance.random() < share
    ]
    texts += (path for path in PERSONAL if chance.random() < 0.3)
    files = {path: _text(chance, path, texts) for path in texts}
    for path in texts:
        if chance.random() < 0.08:
            target = posixpath.relpath(chance.choice(texts), posixpath.dirname(path))
            files[path] = {"symlink": target}
    code = [f"{chance.choice(FOLDERS[1:])}/{chance.choice(SOURCES)}" for _ in range(4)]
    reads = chance.sample([*code, *code, *texts[::4]], chance.randrange(4))
    files |= dict.fromkeys(code[1:], "x = 1\n")
    case = {"files": files, "cwd": cwd, "env": {}, "args": [], "reads": reads}
    case["git"] = chance.choice(([], ["/w/app"], ["/w"]))
    _configure(chance, case)
    return case


def _text(chance, path, targets):
    if chance.random() < 0.05:
        return chance.choice(("", "\n", "<!-- nothing -->\n", "The same text.\n"))
    blocks = [f"Text of {path}."]
    for _ in range(chance.randrange(4)):
        target = chance.choice(targets)
        near = posixpath.relpath(target, posixpath.dirname(path))
        written = chance.choice((near, near, f"./{near}", target.replace("/home/u", "~")))
        blocks.append(chance.choice(IMPORTS).format(written.replace(" ", "\\ ")))
    blocks += chance.sample(FILLERS, chance.randrange(3))
    chance.shuffle(blocks)
    text = "".join(block + chance.choice(("\n", "\n\n", "\n\n")) for block in blocks)
    if chance.random() < (0.6 if "/rules/" in path else 0.15):
        fields = chance.choice(FRONT_MATTER).format(*chance.sample(PATTERNS, 2))
        text = f"---\n{fields}\n---\n{text}"
    if chance.random() < 0.15:
        text = text.replace("\n", "\r\n")
    return "\ufeff" * (chance.random() < 0.08) + text


def _configure(chance, case):
    cwd, files = case["cwd"], case["files"]
    places = ("/home/u/.claude", f"{cwd}/.claude", "/w/app/.claude")
    settings = {}

    def somewhere():
        name = chance.choice(("settings.json", "settings.local.json"))
        return settings.setdefault(f"{chance.choice(places)}/{name}", {})

    if chance.random() < 0.3:
        somewhere()["claudeMdExcludes"] = chance.sample(EXCLUDES, 2)
    if chance.random() < 0.3:
        somewhere()["permissions"] = {"deny": [f"Read({chance.choice(DENIALS)})"]}
    if chance.random() < 0.3:
        plugin = {"agents-md@builtin": {"options": {"instructionFiles": chance.choice(MODES)}}}
        settings.setdefault("/home/u/.claude/settings.json", {})["pluginConfigs"] = plugin
    if chance.random() < 0.4:
        approval = {"hasClaudeMdExternalIncludesApproved": True}
        settings["/home/u/.claude.json"] = {"projects": {chance.choice(STARTS): approval}}
    files |= {path: json.dumps(values) for path, values in settings.items()}
    if chance.random() < 0.15:
        sources = chance.sample(("user", "project", "local"), chance.randrange(1, 3))
        case["args"] += ["--setting-sources", ",".join(sources)]
    if chance.random() < 0.2:
        folder = chance.choice(("/w/lib", "/w/lib", "/w/app/docs"))
        files[folder] = {"dir": True}
        case["args"] += ["--add-dir", folder]
        case["env"]["CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"] = chance.choice("1110")
