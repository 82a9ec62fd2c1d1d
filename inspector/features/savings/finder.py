"""Finding what could be cut, and counting what would really go."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from inspector.clients.reasons import PathFormatter
from inspector.clients.trimming import TOOL_SEARCH_OFF, Feature, Share, Trimming
from inspector.features.fixes.extension_effects import sent_extensions
from inspector.features.fixes.planning import plan
from inspector.features.fixes.preview import confirmed
from inspector.features.fixes.project import Project
from inspector.features.savings import fixes
from inspector.features.savings import text as wording
from inspector.features.savings.duplicates import duplicates
from inspector.features.savings.evidence import FEWEST_SESSIONS, Evidence
from inspector.features.savings.mentions import mentions
from inspector.features.savings.saving import Kind, Saving, Savings
from inspector.features.usage.period import Period
from inspector.model.errors import InputError
from inspector.model.extensions import Extension
from inspector.model.fixes import Fix
from inspector.model.layers import CountedRequest
from inspector.model.timeline import Progress
from inspector.tokens.counter import TokenCounter

_FEWEST_TOKENS = 10  # A smaller saving is not worth anyone's attention.
_MOST_PREDICTED = 30  # Skills of a full list, each of which takes another prediction to count.


class SavingsFinder:
    """Works out one project's savings. Dollars are those of `period`, within the evidence."""

    def __init__(
        self,
        project: Project,
        evidence: Evidence,
        period: Period,
        counter: TokenCounter,
        progress: Progress,
    ) -> None:
        self._client, self._evidence, self._period = project.client, evidence, period
        self._counter, self._progress = counter, progress
        source = project.client.next_session(project.cwd, project.env, project.options)
        timeline = source.read(progress)
        self._start = counter.measure(timeline.turn(1), progress)
        self._caveats = timeline.size_caveats
        # The room in the list of skills depends on the model.
        self._model = self._start.request.model
        options = replace(project.options, model=self._model)
        self._project = Project(project.cwd, project.env, options)
        self._requests: dict[tuple[str, int], CountedRequest] = {}

    def find(self) -> Savings:
        copies, rules = list(self._duplicates()), list(self._unscoped_rules())
        found, scoped = [*copies, *rules], {rule.name for rule in rules}
        # Scoping a rule also takes its copy of a repeated text out of the start.
        overlap = sum(one.tokens for one in copies if not scoped.isdisjoint((one.name, one.detail)))
        if trimming := self._project.client.trimming:
            servers = list(self._servers(trimming))
            found += (*servers, *self._listed(trimming, "skill"), *self._listed(trimming, "agent"))
            if search := self._tool_search(trimming):
                found.append(search)
                overlap += self._counted_twice(trimming, servers)
        items = sorted((s for s in found if s.tokens >= _FEWEST_TOKENS), key=lambda s: -s.tokens)
        return Savings(
            items=tuple(items),
            start_tokens=self._start.total,
            start_is_estimated=bool(self._start.estimated),
            start_caveats=self._caveats,
            total_tokens=sum(one.tokens for one in items) - overlap,
            sessions=self._evidence.session_count,
            client=self._client.terms.name,
            unchecked=not self._client.extensions,
        )

    def _saving(self, kind: Kind, name: str, feature: Feature, tokens: int) -> Saving:
        return Saving(
            kind=kind,
            name=name,
            tokens=tokens,
            usd=self._evidence.cost(feature, tokens, self._period),
            sessions=self._evidence.sessions_with(feature),
        )

    def _proved(self, *candidates: Fix | None) -> tuple[Fix, ...]:
        self._progress(0, 0)
        return tuple(one.fix for one in confirmed(self._project, filter(None, candidates)))

    def _counted(self, candidates: Iterable[Fix]) -> tuple[tuple[Fix, ...], int]:
        """The proved fixes, and the tokens that the first one's preview says it saves, or 0."""
        self._progress(0, 0)
        proved = list(confirmed(self._project, candidates, self._counter))
        delta = proved[0].token_delta if proved else None
        return tuple(one.fix for one in proved), -(delta or 0)

    def _count(self, text: str) -> int:
        return (self._counter.count([text], self._model, self._progress) or [0])[0]

    def _tokens(self, share: Share, counted: CountedRequest | None = None) -> int:
        layers = sum(counted.tokens[n] for n in share.layers) if counted and counted.tokens else 0
        return layers + self._count(share.removed) - self._count(share.added) - share.added_tokens

    def _duplicates(self) -> Iterator[Saving]:
        for duplicate in duplicates(self._project):
            copy, original = duplicate
            proved, saved = self._counted(fixes.remove_copy(self._project, duplicate))
            if proved and proved[0].edits != copy.edits:
                copy, original = original, copy  # The saving is named after the file that is cut.
            name, tokens = self._paths.name(copy.file), saved or self._count(copy.removed)
            yield replace(
                self._saving("duplicate", name, Feature("file", copy.file), tokens),
                detail=self._paths.name(original.file),
                file=copy.file,
                line=copy.line,
                fixes=proved,
            )

    def _unscoped_rules(self) -> Iterator[Saving]:
        sizes = zip(self._start.layers, self._start.tokens or (), strict=False)
        tokens = {layer.file: size for layer, size in sizes if layer.label.kind == "instructions"}
        for finding in self._project.at_start.checks().findings():
            if (file := finding.always_sent) and file in tokens:
                # The last file's layer also holds a closing tag, which no fix removes.
                name, layer_tokens = self._paths.name(file), tokens.pop(file)
                proved, saved = self._counted(finding.fixes)
                yield replace(
                    self._saving("rule", name, Feature("file", file), saved or layer_tokens),
                    detail=finding.message,
                    file=finding.file,
                    line=finding.line,
                    fixes=proved,
                )

    @cached_property
    def _paths(self) -> PathFormatter:
        return PathFormatter.of(self._project.at_start.load_result)

    @cached_property
    def _instructions(self) -> str:
        return "\n".join(text for _, text in self._project.at_start.checks().prose())

    def _unused(self, trimming: Trimming, group: str) -> list[Extension]:
        """Those that enough sessions were sent, none of them used, and a new one would be sent.

        One that the instructions name is left alone, or they would ask for what is not there.
        """
        sent, evidence = sent_extensions(self._project), self._evidence
        working = (one for one in self._project.extensions if one.available)
        needed = [feature for one in working for feature in trimming.needed_by(one)]
        used = {(kind, _short(name)) for kind, name in (*evidence.used, *needed)}

        def is_unused(extension: Extension) -> bool:
            feature = trimming.feature(extension)
            names = {
                (group, _short(one)) for one in (feature.name, *trimming.other_names(extension))
            }
            return (
                evidence.sessions_with(feature) >= FEWEST_SESSIONS
                and used.isdisjoint(names)
                and not any(
                    mentions(self._instructions, name)
                    for name in {extension.name, *(short for _, short in names)}
                )
            )

        return [one for one in sent if fixes.group_of(one) == group and is_unused(one)]

    def _recorded(self, feature: Feature) -> CountedRequest | None:
        """The latest request that brought a feature, since only a record shows a server's tools."""
        if (place := self._evidence.latest_with(feature)) and place not in self._requests:
            with suppress(InputError):
                timeline = self._project.client.open_transcript(place[0]).read(self._progress)
                self._requests[place] = self._counter.measure(
                    timeline.turn(place[1]), self._progress
                )
        return self._requests.get(place) if place else None

    def _servers(self, trimming: Trimming) -> Iterator[Saving]:
        for server in self._unused(trimming, "mcp-server"):
            feature = trimming.feature(server)
            if counted := self._recorded(feature):
                tokens = self._tokens(trimming.share(feature, counted), counted)
                if trimming.asks_for_tool_search(self._project.at_start):
                    tokens -= self._deferrable(trimming, [server], counted)
                yield replace(
                    self._saving("mcp-server", server.name, feature, tokens),
                    uses=0,
                    file=server.path,
                    line=server.line,
                    fixes=self._proved(fixes.turn_off(self._project, [server])),
                )

    def _listed(self, trimming: Trimming, group: Kind) -> Iterator[Saving]:
        """Unused skills or subagents. Several are one saving, since a full list refills."""
        unused = sorted(self._unused(trimming, group), key=lambda one: -len(one.entry or ""))
        before = self._project.extensions
        is_full = group == "skill" and any(one.reason == "listing-budget" for one in before)

        def cut(extensions: Sequence[Extension], predict: bool) -> Saving:
            first, fix = extensions[0], fixes.turn_off(self._project, extensions)
            gone = {one.id for one in extensions}
            after = [one for one in before if one.id not in gone]
            if predict:
                after = self._extensions_after(fix) or list(before)
            tokens = self._tokens(trimming.list_change(before, after))
            kind: Kind = "command" if first.kind == "command" and not extensions[1:] else group
            saving = self._saving(kind, first.name, trimming.feature(first), tokens)
            return replace(saving, uses=0, file=first.path, fixes=(fix,) if fix else ())

        each = [cut([one], is_full) for one in unused[: _MOST_PREDICTED if is_full else None]]
        fixable = [one for one in unused if fixes.turn_off(self._project, [one])]
        if len(fixable) < 2:
            yield from (replace(one, fixes=self._proved(*one.fixes)) for one in each)
            return
        yield from (one for one in each if not one.fixes)
        together = cut(fixable, is_full)
        proved, saved = self._counted(together.fixes)
        feature, tokens = trimming.feature(fixable[0]), saved or together.tokens
        members = {one.name: one for one in each if one.fixes}
        yield replace(
            together,
            name=wording.group_name(fixable),
            tokens=tokens,
            usd=self._evidence.cost(feature, tokens, self._period),
            sessions=min(self._evidence.sessions_with(trimming.feature(one)) for one in fixable),
            file=None,
            is_group=True,
            fixes=proved,
            members=tuple(
                one if proved else replace(one, fixes=())
                for one in members.values()
                if one.tokens >= _FEWEST_TOKENS
            ),
        )

    def _extensions_after(self, fix: Fix | None) -> list[Extension] | None:
        self._progress(0, 0)
        if fix:
            with suppress(InputError):
                files = plan(fix.edits, self._project.files)[1]
                return list(self._project.with_files(files).extensions)
        return None

    def _tool_search(self, trimming: Trimming) -> Saving | None:
        switch = trimming.turn_on_tool_search(self._project.at_start)
        is_proved = self._evidence.sessions_with(TOOL_SEARCH_OFF) >= FEWEST_SESSIONS
        if not (switch and is_proved and (counted := self._recorded(TOOL_SEARCH_OFF))):
            return None
        tokens = self._tokens(trimming.share(TOOL_SEARCH_OFF, counted), counted)
        return replace(
            self._saving("tool-search", TOOL_SEARCH_OFF.name, TOOL_SEARCH_OFF, tokens),
            detail=switch[0],
            fixes=self._proved(fixes.turn_on_tool_search(self._project)),
        )

    def _counted_twice(self, trimming: Trimming, servers: Sequence[Saving]) -> int:
        """The tokens that tool search and turning off these servers would both take away."""
        counted = self._recorded(TOOL_SEARCH_OFF)
        assert counted
        named = {server.name for server in servers}
        off = [one for one in sent_extensions(self._project) if one.name in named]
        return self._deferrable(trimming, off, counted)

    def _deferrable(
        self, trimming: Trimming, servers: Sequence[Extension], counted: CountedRequest
    ) -> int:
        """What tool search would take off these servers' tokens in a request."""
        theirs = [trimming.share(trimming.feature(one), counted).layers for one in servers]
        both = trimming.share(TOOL_SEARCH_OFF, counted).layers & frozenset().union(*theirs)
        names = "".join(f"{counted.layers[index].name}\n" for index in sorted(both))
        return self._tokens(Share(both, added=names), counted)


def _short(name: str) -> str:
    """A name without its plugin's and in lower case, since a call may leave out either."""
    return name.rpartition(":")[2].lower()
