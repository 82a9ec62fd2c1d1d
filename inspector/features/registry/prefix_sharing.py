"""Whether two renderings of a registry would read one cache entry."""

from inspector.diff.first_difference import first_difference
from inspector.features.registry.results import Hashes, Prefix, Sharing
from inspector.model.layers import Sandwich


def sharing(first: Sandwich, second: Sandwich) -> Sharing:
    ours, theirs = _hashes(first), _hashes(second)
    known = {prefix.hash for prefix in theirs.prefixes}
    common = next((prefix for prefix in ours.prefixes[::-1] if prefix.hash in known), None)
    difference = first_difference(first.snapshot, second.snapshot, same_timeline=False)
    return Sharing(ours, theirs, common, difference.layer if difference else None)


def _hashes(sandwich: Sandwich) -> Hashes:
    """A registry's messages are placeholders: two real users would never share those."""
    full, digests = sandwich.hashes()
    layers = sandwich.layers
    spoken = next((n for n, one in enumerate(layers) if one.label.kind == "message"), len(layers))
    prefixes = (
        Prefix(layers[cutoff.after].name, digest, cutoff.prefix_tokens, cutoff.too_short)
        for cutoff, digest in zip(sandwich.cutoffs, digests, strict=True)
        if cutoff.after < spoken
    )
    return Hashes(full, tuple(prefixes))
