"""The JSON of `check`."""

from inspector.model.blocks import Json
from inspector.model.findings import Finding


def finding_json(finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "file": finding.file,
        "line": finding.line,
        "message": finding.message,
        "fix": finding.fix,
    }
