"""Whether two renderings of a registry would read one cache entry."""

from inspector.diff.first_difference import first_difference
from inspector.features.registry.results import HashedPrefix, Hashes, PrefixSharing
from inspector.model.layers import CountedRequest


def sharing(first: CountedRequest, second: CountedRequest) -> PrefixSharing:
    ours, theirs = _hashes(first), _hashes(second)
    known = {prefix.hash for prefix in theirs.prefixes}
    common = next((prefix for prefix in ours.prefixes[::-1] if prefix.hash in known), None)
    difference = first_difference(first.request, second.request, same_timeline=False)
    return PrefixSharing(ours, theirs, common, difference.layer if difference else None)


def _hashes(counted: CountedRequest) -> Hashes:
    """A registry's messages are placeholders: two real users would never share those."""
    full, digests = counted.hashes()
    layers = counted.layers
    spoken = next((n for n, one in enumerate(layers) if one.label.kind == "message"), len(layers))
    prefixes = (
        HashedPrefix(layers[placed.after].name, digest, placed.prefix_tokens, placed.too_short)
        for placed, digest in zip(counted.breakpoints, digests, strict=True)
        if placed.after < spoken
    )
    return Hashes(full, tuple(prefixes))
