"""What is assumed of well-known programs."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# After "never use", any other name is more likely a library or a keyword than a program.
PROGRAMS = _words(
    """npm npx yarn pnpm bun bunx deno tsc ts-node pip pip3 pipx pipenv poetry conda uv python
    python3 pytest cargo rustc rustup mvn gradle dotnet composer git gh svn sudo rm chmod chown
    pkill killall ssh scp rsync wget sed awk grep apt apt-get brew docker docker-compose podman
    kubectl helm terraform pulumi gcloud psql xcodebuild cmake bazel"""
)
# These are English words or libraries too, so they count only in backticks and with an argument.
AMBIGUOUS_PROGRAMS = _words(
    """go make just node bundle gem rails rake php swift flutter kill curl aws az prisma alembic
    jest vitest eslint prettier ruff black mix find cat"""
)
# What may follow a program's name where a rule has no backticks.
SUBCOMMANDS = _words(
    "install add publish push commit reset rebase stash clean merge apply destroy delete"
)
# Each runs the program that follows it.
RUNNERS = (
    *(("npx",), ("bunx",), ("uvx",), ("python", "-m"), ("python3", "-m")),
    *((name, "run") for name in ("uv", "poetry", "pipenv")),
    *((name, "exec") for name in ("pnpm", "bundle")),
)
FOLDER_OPTIONS = {"git": "-C", "make": "-C", "npm": "--prefix", "pnpm": "-C", "yarn": "--cwd"}
# Options whose value is neither a subcommand nor another option.
VALUE_OPTIONS = {
    "git": ("-c", "-m", "-am", "--message", "--grep"),
    "kubectl": ("-n", "--namespace", "--context"),
    "helm": ("-n", "--namespace", "--kube-context"),
}
# These look like several short options, and are one with its value.
JOINED_VALUES = (("git", "-uno"), ("git", "-uall"))
# Other names of an option, for a program or for one of its subcommands.
SYNONYMS = {
    ("git", "--force"): "-f",
    ("git", "--all"): "-A",
    ("git commit", "-n"): "--no-verify",
    ("rm", "-R"): "-r",
    ("rm", "--recursive"): "-r",
    ("rm", "--force"): "-f",
    ("docker compose", "--volumes"): "-v",
    ("docker-compose", "--volumes"): "-v",
    ("npm", "--global"): "-g",
}
# The commands that a rule means when it names only the option.
OPTION_OWNERS = {"--no-verify": ("git commit", "git push")}
HARMLESS_OPTIONS = _words("--help --version --dry-run --abort")
HARMLESS_SUBCOMMANDS = _words("list show status help")
