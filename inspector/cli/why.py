"""`why`: whether a file or a sentence reaches the model."""

import os
from argparse import ArgumentParser, Namespace

import msgspec

from inspector.cli import options
from inspector.cli.output import Styled, print_json, say
from inspector.clients.reasons import Advice
from inspector.features.search import text as search_text
from inspector.features.search.json import matches_json
from inspector.features.search.matches import Match
from inspector.features.search.story import Story, tell
from inspector.features.why import file_text as files
from inspector.features.why import sentence_text as sentences
from inspector.features.why.json import file_verdict_json, sentence_verdict_json
from inspector.features.why.outdated_sessions import RecentSessions
from inspector.features.why.query import WhyQuery
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.load_result import is_virtual
from inspector.model.verdicts import FileVerdict, SentenceVerdict, Subject
from inspector.sources.open_source import OpenSource
from inspector.util.formatting import one_line
from inspector.util.shell import shell_word

_MOST_DIFF_LINES = 60
_MOST_MATCHES = 40


def configure(parser: ArgumentParser) -> None:
    options.add_source(parser, folder=True)
    options.add_json(parser)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--file", metavar="PATH", help="any file")
    what.add_argument("--text", metavar="SENTENCE", help="a sentence, or a part of one")
    add_session(parser)


def add_session(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--session",
        metavar="TRANSCRIPT",
        help="`latest`, a session's id or a transcript (default: the next session)",
    )


def open_query(args: Namespace, folder: str, env: Environment, given: Options) -> WhyQuery:
    """The query about the session that `--session` names, or else about the next one."""
    if args.session is None:
        if args.turn not in (None, 1):
            raise InputError("--turn needs --session; the next session has only its first turn")
        return WhyQuery(folder, env, options.counter(args), given)
    if args.read:
        raise InputError("--read is for the next session; a recorded one has its own reads")
    path = options.session_path(args.session, folder, env, given.client)
    timeline = OpenSource(path, env, msgspec.structs.replace(given, flags=())).read()
    if timeline.kind.is_prediction:
        raise InputError("it is a folder; --session takes a transcript", args.session)
    return WhyQuery(timeline, env, options.counter(args), given, args.turn)


def run(args: Namespace) -> int:
    folder, env = options.target(args)
    given = options.options(args, folder)
    query = open_query(args, folder, env, given)
    if args.text is not None:
        verdict, story = query.sentence(args.text), tell(query, args.text, given)
        # The headline is about the broken rule, so the details below it must be too.
        broken = None if args.json else _broken_match(story)
        if broken and (broken.file, broken.line) != (verdict.file, verdict.line):
            verdict = broken.verdict or verdict
        _sentence(verdict, story, args.json)
    else:
        _file(query, _located(args.file, folder, query), args.json)
    return 0


def _broken_match(story: Story) -> Match | None:
    """The line of the most broken rule; None if no call went against a rule."""
    broken = [one for one in story.rules[:1] if one.violations]
    return next((one for one in story.matches if story.rule_at(one) in broken), None)


def _located(path: str, folder: str, query: WhyQuery) -> str:
    """From here if it exists there, else from the working directory."""
    if not path:
        raise InputError("--file needs a path")
    if is_virtual(path):
        return path
    path, subject = os.path.expanduser(path), query.subject
    if not (subject.on_disk and os.path.lexists(path)):
        path = os.path.join(subject.cwd or folder, path)
    path = os.path.abspath(path)
    # The client knows its working directory by the real path only.
    inside = path.startswith(folder + os.sep)
    return os.path.realpath(folder) + path[len(folder) :] if inside else path


def _file(query: WhyQuery, path: str, as_json: bool) -> None:

    verdict, subject = query.file(path), query.subject
    advice = files.file_advice(verdict, subject)
    loaded = None if query.history else query.loaded
    outdated = RecentSessions().outdated(verdict, loaded) if loaded else []
    if as_json:
        print_json(file_verdict_json(verdict, subject, outdated))
        return
    title = files.file_title(verdict, subject)
    _show(f"{files.name(verdict.path, subject)}: {title}", verdict, advice, subject)
    if verdict.change and verdict.change.diff:
        lines = verdict.change.diff.split("\n")
        say("\nFrom the text sent to the file as it is now:")
        for line in lines[:_MOST_DIFF_LINES]:
            say(f"  {line[:200]}", wrap=False)
        if len(lines) > _MOST_DIFF_LINES:
            say(f"  … {len(lines) - _MOST_DIFF_LINES:,} more lines, shown with --json")
    if outdated:
        say("\nRecent sessions with an outdated copy:")
        for session in outdated:
            say(f"  {files.outdated_line(session)}")


def _sentence(verdict: SentenceVerdict, story: Story, as_json: bool) -> None:
    advice, subject = sentences.sentence_advice(verdict), verdict.subject
    if as_json:
        print_json(sentence_verdict_json(verdict) | {"matches": matches_json(story)})
        return
    if lead := search_text.headline(story):
        say(Styled(f"{lead}.", "strong"))
    if warnings := search_text.warnings(story):
        say(one_line(warnings))
    if lead or warnings:
        say()
    title = sentences.sentence_title(verdict)
    _show(
        f"{title}: {sentences.quoted(verdict.quote)}" if verdict.quote else title,
        verdict,
        advice,
        subject,
    )
    if len(story.matches) > 1:
        say(Styled(f"\n{len(story.matches):,} matches", "strong"))
        for match in story.matches[:_MOST_MATCHES]:
            heading = filter(
                None, (search_text.title(match, story), search_text.outcome(match, story))
            )
            say(f"  {one_line(': '.join(heading))}")
            say(f"    {sentences.quoted(match.quote)}")
        if len(story.matches) > _MOST_MATCHES:
            say(f"  … {len(story.matches) - _MOST_MATCHES:,} more, shown with --json")


def _show(
    headline: str, verdict: FileVerdict | SentenceVerdict, advice: Advice, subject: Subject
) -> None:
    say(Styled(one_line(headline), "strong"))
    say(f"{files.subject_title(subject)} · {verdict.provenance}\n")
    say(one_line(advice.explanation))
    if advice.remedy:
        say(f"Fix: {one_line(advice.remedy)}")
    if advice.snippet:
        say(f"  {advice.snippet}", wrap=False)
    if advice.fixes and subject.on_disk:
        path = shell_word(advice.fixes[0].subject)
        command = f"prompt-inspector fix{options.client_flag(subject.client)} --file {path}"
        say(f"To preview and apply it: {command}", wrap=False)
    if placement := verdict.placement:
        say()
        for label, fact in sentences.placement_facts(placement, isinstance(verdict, FileVerdict)):
            say(f"{label:10}{one_line(fact)}")
        if placement.similar_instructions:
            say(f"\nSimilar instructions. {sentences.SIMILARITY_NOTE}")
        for found in placement.similar_instructions:
            heading = one_line(sentences.similar_heading(found, subject))
            say(f"  {heading}: {sentences.quoted(found.text)}")
    for notice in files.caveats(subject):
        say(f"\n{notice}")
