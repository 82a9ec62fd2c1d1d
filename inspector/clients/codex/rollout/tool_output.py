"""Codex stores a tool's output whole, and sends it cut to a limit."""

from inspector.model.blocks import Json

DEFAULT_LIMIT = 12_000  # tokens
_BYTES_PER_TOKEN = 4


def as_sent(blocks: list[Json], limit: int) -> tuple[list[Json], bool]:
    """The blocks that the model gets, and whether any text was lost. Texts share the limit."""
    sent, left, omitted, is_cut = [], limit, 0, False
    for block in blocks:
        if block["type"] != "text":
            sent.append(block)
        elif block["text"] and not left:
            omitted += 1
        elif block["text"]:
            data = block["text"].encode(errors="replace")
            tokens = -(-len(data) // _BYTES_PER_TOKEN)
            if tokens > left:
                block, is_cut = {**block, "text": _ends(data, left, tokens - left)}, True
            sent.append(block)
            left = max(left - tokens, 0)
    if omitted:
        sent.append({"type": "text", "text": f"[omitted {omitted} text items ...]"})
    return sent, is_cut or bool(omitted)


def _ends(data: bytes, kept_tokens: int, lost_tokens: int) -> str:
    half = kept_tokens * _BYTES_PER_TOKEN // 2
    head, tail = (end.decode(errors="ignore") for end in (data[:half], data[-half:]))
    return f"{head}…{lost_tokens} tokens truncated…{tail}"
