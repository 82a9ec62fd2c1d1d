"""Write resources/snapshot.schema.json from the snapshot format's types."""

import json
from pathlib import Path

import msgspec

from inspector.formats.snapshot.types import Document

schema = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    **msgspec.json.schema(Document),
}
target = Path(__file__).resolve().parents[1] / "resources" / "snapshot.schema.json"
target.write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")
