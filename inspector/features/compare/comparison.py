"""Two requests set side by side: what differs, and what that does to the cache."""

from decimal import Decimal
from itertools import chain
from typing import Literal

from msgspec import Struct

from inspector.diff.first_difference import first_difference
from inspector.diff.layer_diff import layer_changes
from inspector.features.compare.aliases import with_labels_of
from inspector.model.cache_report import TurnReport
from inspector.model.difference import Difference, LayerChange
from inspector.model.layers import CountedRequest
from inspector.model.request import Request
from inspector.model.timeline import Timeline
from inspector.providers import provider_by_id
from inspector.providers.pricing import loss_usd

# What a turn is set beside: the turn before, any turn, its source before the last edit or at a git
# revision, the project's next session, or any other source.
Baseline = Literal["before", "turn", "edit", "revision", "next", "source"]


def is_next_session(request: Request) -> bool:
    """A registry's requests are predicted too, but they state their own breakpoints."""
    return request.provenance == "predicted" and request.markers_inferred


class Side(Struct, frozen=True, eq=False):
    """One of the two turns in a comparison."""

    timeline: Timeline
    turn: int
    when: str | None = None  # for an earlier state of a source: "At HEAD~1"

    @property
    def request(self) -> Request:
        return self.timeline.turn(self.turn)

    def directly_follows(self, other: "Side") -> bool:
        return self.timeline is other.timeline and self.turn == other.turn + 1


class CacheLoss(Struct, frozen=True):
    """What was kept and lost of the earlier request's cached prefix.

    The figures are None without counts or a price.
    """

    kept: int | None = None
    tokens: int | None = None
    usd: Decimal | None = None


class Comparison(Struct, frozen=True, kw_only=True, eq=False):
    """What differs between two requests, and what that costs."""

    before: Side
    after: Side
    difference: Difference | None
    changes: tuple[LayerChange, ...]
    loss: CacheLoss
    # Set where one turn really followed the other: the loss is then that turn's own, whatever its
    # cause. Else it is what the difference would cost straight after the earlier request.
    report: TurnReport | None = None
    token_delta: int | None = None
    estimated: bool = False  # some of the counts are guesses

    @property
    def has_next_session(self) -> bool:
        return any(is_next_session(side.request) for side in (self.before, self.after))

    @property
    def leading_change(self) -> LayerChange | None:
        """The change at the first difference, else that of any file, else that of any layer."""
        differing = [change for change in self.changes if change.status != "same"]
        label = self.difference.label if self.difference else None
        named = (change for change in differing if change.layer.label == label)
        files = (change for change in differing if change.layer.file)
        return next(chain(named, files, differing), None)


def comparison(
    before: Side,
    after: Side,
    old: CountedRequest,
    new: CountedRequest,
    report: TurnReport | None = None,
) -> Comparison:
    """Compare two counted requests.

    `old` and `new` are the two sides counted alike. `report` is that of the later turn.
    """
    same_timeline = before.timeline is after.timeline
    if not same_timeline and before.timeline.redacted:
        old = with_labels_of(new, old)
    elif not same_timeline and after.timeline.redacted:
        new = with_labels_of(old, new)
    report = report if after.directly_follows(before) else None
    difference = (
        report.change
        if report
        else first_difference(old.request, new.request, same_timeline=same_timeline)
    )
    return Comparison(
        before=before,
        after=after,
        difference=difference,
        changes=tuple(layer_changes(old, new, same_timeline)),
        loss=_reported_loss(report) if report else _expected_loss(old, new, difference),
        report=report,
        token_delta=None if old.total is None or new.total is None else new.total - old.total,
        estimated=not (old.settled and new.settled),
    )


def _reported_loss(report: TurnReport) -> CacheLoss:
    if report.split is None:
        return CacheLoss()
    if miss := report.miss:
        return CacheLoss(report.split.read, miss.lost_tokens, miss.lost_usd)
    return CacheLoss(report.split.read, 0, loss_usd(report.request, 0, report.split.total))


def _expected_loss(
    old: CountedRequest, new: CountedRequest, difference: Difference | None
) -> CacheLoss:
    if old.total is None or new.total is None:
        return CacheLoss()
    # A new session's messages end in a prompt of its own, so no other request's entry serves them.
    shares_messages = not (is_next_session(old.request) or is_next_session(new.request))

    def longest_entry(counted: CountedRequest, before: Difference | None = None) -> int:
        if provider_by_id(counted.request.provider).cache.is_implicit:
            return sum(
                tokens
                for layer, tokens in zip(counted.layers, counted.tokens or (), strict=True)
                if (shares_messages or layer.tier != "messages")
                and (before is None or layer.place < before.before_place)
            )
        return max(
            (
                placed.prefix_tokens or 0
                for placed in counted.breakpoints
                if not placed.too_short
                and (shares_messages or placed.breakpoint.tier != "messages")
                and (before is None or placed.breakpoint.place < before.before_place)
            ),
            default=0,
        )

    readable = min(longest_entry(old), longest_entry(new))
    kept = min(longest_entry(old, difference), readable)
    hour = max(min(new.hour_tokens, readable) - kept, 0)
    return CacheLoss(kept, readable - kept, loss_usd(new.request, readable - kept, new.total, hour))
