"""The plain values of the format."""

from typing import Annotated, Literal

from msgspec import Meta

Count = Annotated[int, Meta(ge=0, le=2**53)]
Sizes = Annotated[
    dict[str, Count],
    Meta(description='Tokens by "COUNTER/VOCABULARY", such as "precise/4.8".'),
]
Provenance = Literal["recorded", "reconstructed", "predicted", "borrowed", "typical"]
FileKind = Literal[
    "managed", "user", "project", "ancestor", "local", "rule", "import", "memory", "extension"
]
Scope = Literal["managed", "user", "project", "local", "memory", "extension"]
LayerKind = Literal[
    "framing",
    "tool",
    "mcp-tool",
    "section",
    "instructions",
    "memory",
    "file-change",
    "skills",
    "agents",
    "mcp",
    "hook",
    "reminder",
    "summary",
    "message",
    "thinking",
    "tool-call",
    "tool-result",
    "media",
    "other",
]
