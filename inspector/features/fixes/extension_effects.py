"""What a fix does to a project's skills, subagents, hooks, styles and servers."""

from inspector.features.fixes.project import Project
from inspector.features.fixes.steps import Step
from inspector.model.extensions import LISTED, Extension
from inspector.model.fixes import ExtensionOff, ExtensionWorks, Fix
from inspector.util.filesystem import is_inside

_SENT = (*LISTED, "active", "enabled")


def works(goal: ExtensionWorks, fix: Fix, before: Project, after: Project) -> bool:
    """Whether the extension is available, and its file has the fix's fault less often."""
    was, now = (_at(project, goal) for project in (before, after))
    # A reason can have a harmless variant, such as a pattern that now only waits for a read.
    variants = {one.cause.variant for one in was if one.cause and one.reason == fix.reason}

    def is_faulty(one: Extension) -> bool:
        is_same = one.cause is not None and (not variants or one.cause.variant in variants)
        return is_same and one.reason == fix.reason

    is_cured = sum(map(is_faulty, now)) < max(1, sum(map(is_faulty, was)))
    named = (one for one in now if goal.name in (None, one.name))
    return is_cured and any(one.available and not is_faulty(one) for one in named)


def _at(project: Project, goal: ExtensionWorks) -> list[Extension]:
    extensions = project.loaded.extensions
    return [one for one in extensions.at(goal.path) if one.kind == goal.kind] if extensions else []


def is_off(goal: ExtensionOff, after: Project) -> bool:
    return all((one.kind, one.name) not in goal.names for one in sent_extensions(after))


def sent_extensions(project: Project) -> list[Extension]:
    """Those that add to the first request."""
    return [one for one in project.extensions if one.state in _SENT]


def lost(steps: tuple[Step, ...], before: Project, after: Project) -> Extension | None:
    """An extension that is not edited, but would stop working or lose its description."""
    now = {_identity(one): one for one in after.extensions if one.available}
    for one in before.extensions:
        path = before.files.real(one.path or "")
        is_edited = not one.command and any(is_inside(path, step.path) for step in steps)
        if one.available and not is_edited:
            new = now.get(_identity(one))
            if not new or (one.state == "listed" and new.state != "listed"):
                return one
    return None


def newly_running(before: Project, after: Project) -> list[Extension]:
    """The hooks and servers that would run, and the definitions that would grant something."""
    known = {(_identity(one), one.grants) for one in before.extensions if one.available}
    return [
        one
        for one in after.extensions
        if one.available
        and (one.command or one.grants)
        and (_identity(one), one.grants) not in known
    ]


def _identity(extension: Extension) -> tuple[str, str, str | None]:
    return extension.kind, extension.name, extension.command or extension.path
