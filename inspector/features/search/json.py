"""The `matches` of `why --text`."""

from inspector.features.search.story import Story
from inspector.model.blocks import Json
from inspector.util.secrets import mask_secrets


def matches_json(story: Story) -> list[Json]:
    found = []
    for match in story.matches:
        breach = story.breach(match)
        found.append(
            {
                "in": match.where,
                "file": match.file,
                "line": match.line,
                "turn": match.turn,
                "verdict": match.verdict.status if match.verdict else "sent",
                "quote": mask_secrets(match.quote),
                "reason": match.verdict.reason if match.verdict else None,
                "breaks": breach and {"file": breach[0].rule.file, "line": breach[0].rule.line},
                "rule_held": breach[1].rule_held if breach else None,
            }
        )
    return found
