"""Read an English sentence as an outright prohibition, or not at all.

Every word between the "never" and the end of its clause must be a known one, so a condition in
any wording makes the sentence no rule.
"""

import re
from collections.abc import Iterator

from inspector.features.audit.programs import (
    AMBIGUOUS_PROGRAMS,
    OPTION_OWNERS,
    PROGRAMS,
    SUBCOMMANDS,
)
from inspector.model.tool_calls import ANY_WORD, Action

_LONGEST_SENTENCE = 500
_NAMES = re.compile(
    r"`(?P<code>[^`]+)`|\"[^\"]*\"|“[^”]*”|(?<![\w./-])(?P<bare>"
    rf"(?:{'|'.join(sorted(PROGRAMS))})(?: (?:{'|'.join(sorted(SUBCOMMANDS))}))?(?: --?\w[\w-]*)*"
    r"|--\w[\w-]+|[\w.-]+/(?:[\w./-]*[\w/])?|(?!e\.g|i\.e)[\w.-]*\.[a-z]{2,7})(?![\w/-]|\.\w)"
)
_NAME = r"§\d+"
_KIND = r"(?:files?|director(?:y|ies)|folders?|commands?|flag|option|script)"
_ITEM = (
    r"(?:(?:(?:the|any|all) )?(?:generated )?(?:files?|anything|everything|code|contents) "
    rf"(?:in|under|inside|within|of) )?(?:(?:the|any) )?(?:generated )?{_NAME}(?: {_KIND})?"
)
_LIST = rf"(?P<names>{_ITEM}(?>(?:(?:,? (?:or|and|nor) |, | ?/ ?){_ITEM})*))"
_HERE = (
    r"(?:here|(?:anywhere )?(?:in|for) this "
    r"(?:repository|repo|project|workspace|codebase|folder|directory|package|monorepo))"
)
_MANNER = r"(?:directly|manually|by hand|yourself|ever)"
_END = (
    rf"(?>(?:,? (?:{_MANNER}|{_HERE}|at all|anywhere|for any reason|under any circumstances))*)"
    r"(?=\W*$|\)|[;:]| ?[—–(→]| --? |,? (?:because|since)\b"
    r"|, (?:as|which|it|they|(?:we )?use|run|always)\b)"
)
_NEVER = (
    r"(?:you )?(?:(?:must|should|shall|may) (?:not|never)|mustn't|never|do not|don't"
    r"|are not allowed to)(?:,? ever,?)?"
)
_VERBS: dict[Action, str] = {
    "run": "run|use|used|call|called|invoke|invoked|execute|executed",
    "edit": "(?:hand-)?edit(?:ed)?|modify|modified|changed?|touch(?:ed)?|alter(?:ed)?"
    "|write(?: to| in| into)?",
    "read": "read|open(?:ed)?|access(?:ed)?",
}
_VERB = rf"(?:{'|'.join(_VERBS.values())}|commit|delete|print|create|remove|log)"
_DOING = rf"(?:{_MANNER} )?(?P<verbs>{_VERB}(?:(?:,? or |, |/){_VERB})*)"
_BANNED = r"(?:strictly )?(?:forbidden|banned|prohibited|not allowed|disallowed)"
_INSTEAD = r"(?:,? (?:and |but )?|,? ?[(—–;-] ?)(?:not|never|instead of|rather than)"
_FORMS = [
    re.compile(rf"(?:^|(?<=[:;—–] )|(?<=[—–])|(?<= - )){form}{_END}")
    for form in (
        rf"(?:{_HERE},? |please |so )?{_NEVER} (?:{_DOING}:? )?{_LIST}",
        rf"{_NEVER} (?:pass|use|add) (?:the )?(?P<option>{_NAME})(?: {_KIND})? (?:to|with) {_LIST}",
        rf"{_NEVER} (?:run|use) {_LIST} with (?:the )?(?P<option>{_NAME})(?: {_KIND})?",
        rf"{_NEVER} (?P<git>(?:commit|push)(?: or push)?) (?:with|using) {_LIST}",
        rf"(?:{_HERE},? )?(?:always |only |we )?(?:use|run) (?:only )?(?:{_NAME}|[\w-]+)"
        rf"(?: only| exclusively| {_HERE}| for (?:everything|package management))?"
        rf"{_INSTEAD} {_LIST}",
        rf"(?:always )?use (?:{_NAME}|[\w-]+),? (?:and )?{_NEVER} {_DOING} {_LIST}",
        rf"{_LIST} (?:must|should|may) (?:not|never) be {_DOING}",
        rf"{_LIST} (?:is|are) (?:{_BANNED}|(?P<verbs>off[ -]limits))",
        rf"{_LIST}(?: (?:is|are) |: | [—–-] )[a-z -]{{0,40}}(?:[;:,] | ?[—–(-] ?|, so )"
        rf"{_NEVER} {_DOING}(?: it| them)?",
        rf"^(?:{_BANNED}(?: {_KIND})?:|never:) {_LIST}",
        rf"^no {_LIST}(?=,? (?:ever|{_HERE})|[.!]?$|[,;:]? ?[—–-]? use )",
    )
]
_FORBIDDING_LABEL = re.compile(
    rf"(?:(?:{_NEVER}|(?:what|things|commands|files) (?:not to|to never|you must (?:not|never)))"
    rf"(?: do| {_DOING})?(?: any of)?(?: these| this| the following)?(?: {_KIND})?(?: {_MANNER})?"
    rf"|don'ts|{_BANNED}(?: git| shell)?(?: {_KIND}| actions| operations)?)\W*"
)
_CONDITION = re.compile(
    r"\b(?:unless|except|without|until|if|when|whenever|while|during|once|before|after"
    r"|only (?:on|in|for|with)"
    r"|ask(?:ed|ing)? (?:me )?first|approv\w+|permission|confirm\w*)\b"
)
_SETTING = re.compile(
    r"\b(?:prod|production|staging|ci|main|master|windows|macos|linux|releas\w+|deploy\w*|hotfix\w*"
    r"|examples?|samples?|bad|wrong|old|former\w*|obsolete|outdated|deprecated|myths?|history"
    r"|humans?|users?|operators?|sub-?agents?|reviewers?|mode|dockerfiles?|containers?|scripts"
    r"|said|says|templates?|messages?)\b"
)
_PLACE = re.compile(
    rf"(?:^|[(:;—–-] ?)(?!{_HERE})(?:in|on|for|from|inside|within|against|with|as) "
)
_PLACEHOLDER = re.compile(r"<[^>]*>|\[[^\]]*\]|\{[^}]*\}|\b[A-Z_]{3,}\b(?<!HEAD)(?![=./~^])")
_PATH = re.compile(r"[\w@.*/-]+")
_FILE_ENDING = re.compile(
    r"(?:^|/)\.\w|/|\*|\.(?:lockb?|json|ya?ml|toml|md|txt|sum|mod|sql|xml|csv|ini|cfg|env|[jt]sx?"
    r"|py|rb|go|rs|sh|css|html|pem|key|prisma|proto|snap|pbxproj|gradle|tf\w*)$|^[A-Z]\w+file$"
)


def plain(text: str) -> str:
    """Text in lower case, without emphasis or the marks that precede its first word."""
    text = re.sub(r"\*+|(?<!\w)_+|_+(?!\w)", "", text.lower().replace("’", "'"))
    return re.sub(r"^[^\w§`]+", "", text).strip()


def is_conditional(heading: str) -> bool:
    """Whether a heading, or the start of a sentence, limits what follows to some occasions."""
    text = plain(heading)
    return bool(_CONDITION.search(text) or _SETTING.search(text) or _PLACE.search(text))


def is_qualified(remark: str) -> bool:
    """Whether what follows a prohibition in its sentence or row takes some of it back."""
    text = plain(remark)
    return bool(
        _CONDITION.search(text)
        or re.match(r"(?:in|on|for|from|against|only|at least|by default|locally)\b", text)
    )


def is_forbidding(label: str) -> bool:
    return bool(_FORBIDDING_LABEL.fullmatch(plain(label)))


def forbidden(sentence: str, label: str = "") -> list[tuple[Action, str]]:
    """What a sentence forbids outright. `label` is what it is listed under."""
    if len(sentence) > _LONGEST_SENTENCE:
        return []
    names: list[str] = []

    def mask(found: re.Match[str]) -> str:
        names.append(found["code"] or found["bare"] or "")
        return f"§{len(names) - 1}"

    text = plain(_NAMES.sub(mask, sentence.replace("§", "")))
    if lead := _FORBIDDING_LABEL.fullmatch(plain(label)):
        verbs = f"{lead['verbs']} " if lead["verbs"] and not re.match(_VERB, text) else ""
        text = text if re.match(_NEVER, text) else f"never {verbs}{text}"
    for form in _FORMS if names and not text.endswith("?") else ():
        found = form.search(text)
        if found and not (
            is_conditional(text[: found.start()]) or is_qualified(text[found.end() :])
        ):
            parts = found.groupdict()
            option = names[int(parts["option"][1:])] if "option" in parts else ""
            named = (names[int(number)] for number in re.findall(r"§(\d+)", found["names"]))
            if "git" in parts:
                options = [name for name in named if re.fullmatch(r"--?\w[\w-]*", name)]
                git_verbs = parts["git"].split(" or ")
                return [("run", f"git {verb} {one}") for verb in git_verbs for one in options]
            if option.startswith("-") or "option" not in parts:
                verbs = parts.get("verbs") or ""
                return [one for name in named for one in _meanings(f"{name} {option}", verbs)]
    return []


def _meanings(name: str, verbs: str) -> Iterator[tuple[Action, str]]:
    name = name.strip()
    actions = {action for action, verb in _VERBS.items() if re.search(rf"\b(?:{verb})\b", verbs)}
    if verbs.startswith("off"):
        actions = {"run", "edit"}
    if "run" in actions or not verbs:
        if command := as_command(name, is_run=bool(re.search("run|execute", verbs))):
            yield "run", command
            return
        yield from (("run", f"{owner} {name}") for owner in OPTION_OWNERS.get(name, ()))
    if _PATH.fullmatch(name) and _FILE_ENDING.search(name) and ".." not in name:
        yield from ((action, name) for action in _VERBS if action in actions - {"run"})


def as_command(name: str, is_run: bool = False) -> str | None:
    """The pattern of a command, unless the name may be something else, such as a library."""
    words = _PLACEHOLDER.sub(
        ANY_WORD, name.removeprefix("$ ").rstrip("…").removesuffix("...")
    ).split()
    if not words or re.search(r"[|&;()$=\"']", name.removeprefix("$ ")):
        return None
    is_known = words[0] in PROGRAMS or (words[0] in AMBIGUOUS_PROGRAMS and len(words) > 1)
    is_likely = is_run and re.fullmatch(r"[a-z./][\w./-]*(?<!/)", words[0])
    return " ".join(words) if is_known or is_likely else None


def has_own_rule(text: str) -> bool:
    """Whether text starts another prohibition, so that its conditions are that one's."""
    return bool(re.match(rf"{_NEVER}|avoid|no ", plain(text)))
