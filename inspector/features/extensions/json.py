"""The JSON of `extensions`."""

from inspector.features.extensions import text
from inspector.model.blocks import Json
from inspector.model.extensions import Extension
from inspector.model.verdicts import Subject


def extension_json(extension: Extension, subject: Subject, fix_id: str | None) -> Json:
    advice, given = text.advice(extension, subject), extension.receives
    return {
        "kind": extension.kind,
        "path": extension.path,
        "line": extension.line,
        "name": extension.name,
        "scope": extension.scope,
        "plugin": extension.plugin,
        "state": extension.state,
        "reason": extension.state_reason,
        "warning": None if extension.state_reason else extension.reason,
        "explanation": advice.explanation,
        "fix": advice.fix or None,
        "fix_id": fix_id,
        "provenance": extension.provenance,
        "tokens": extension.tokens,
        "uses": extension.uses,
        "turns": extension.used_in,
        "command": extension.command,
        "matcher": extension.matcher,
        "if": extension.condition,
        "receives": given
        and {
            "files": given.files,
            "skills": given.skills,
            "missing_skills": given.missing_skills,
            "skill_list": given.skill_list,
        },
    }
