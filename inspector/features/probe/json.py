"""The JSON of `probe`."""

from inspector.features.probe import text as wording
from inspector.model.blocks import Json
from inspector.model.dry_run import DryRun


def dry_run_json(result: DryRun) -> Json:
    resume_prediction = result.resume_prediction
    return {
        "client": result.plan.client,
        "client_version": result.client_version,
        "disagreements": [
            {
                "kind": item.kind,
                "file": item.file,
                "explanation": wording.disagreement(item, result.plan),
            }
            for item in result.disagreements
        ],
        "resume": resume_prediction
        and {
            "cache": resume_prediction.verdict,
            "cause": resume_prediction.cause,
            "warm_until": resume_prediction.warm_until,
            "explanation": " ".join(wording.answer(result).details),
        },
    }
