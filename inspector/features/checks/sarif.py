"""Findings as a SARIF 2.1.0 log."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote_from_bytes

from inspector import __version__
from inspector.model.blocks import Json, well_formed
from inspector.model.findings import Finding

_ROOT = "%SRCROOT%"


def sarif_log(findings: Sequence[Finding], source: str, root: str) -> Json:
    """Files below `root` are named relative to it. A finding with no file stands at `source`."""
    rules = sorted({finding.rule for finding in findings})
    driver = {
        "name": "prompt-inspector",
        "version": __version__,
        "rules": [{"id": rule, "shortDescription": {"text": _title(rule)}} for rule in rules],
    }
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": rules.index(finding.rule),
            "level": finding.severity,
            "message": {"text": _literal(f"{finding.message} Fix: {finding.fix}")},
            "locations": [
                _location(_real_folder(finding.file or source), finding.line, Path(root))
            ],
        }
        for finding in findings
    ]
    base = {_ROOT: {"uri": Path(root).as_uri().removesuffix("/") + "/"}}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "originalUriBaseIds": base, "results": results}],
    }


def _real_folder(file: str) -> Path:
    """The root is a real path, while a registry may have been named through a link."""
    return Path(file).parent.resolve() / Path(file).name


def _title(rule: str) -> str:
    return rule.replace("-", " ").capitalize()


def _literal(text: str) -> str:
    """SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    return well_formed(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _location(file: Path, line: int | None, root: Path) -> Json:
    artifact = {"uri": file.absolute().as_uri()}
    if file.is_relative_to(root):
        relative = file.relative_to(root).as_posix().encode(errors="surrogateescape")
        artifact = {"uri": quote_from_bytes(relative), "uriBaseId": _ROOT}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}
