"""Why a file is not sent that has the wrong name, or lies where the client does not look."""

from inspector.clients.claude_code import instruction_files as names
from inspector.clients.claude_code.reasons.imports import import_it
from inspector.clients.reasons import Advice, Scene
from inspector.model.load_result import SkippedFile


def _moved(file: SkippedFile, scene: Scene, cause: str, verb: str = "Move") -> Advice:
    target = scene.name(file.other)
    if file.taken or not file.other:
        return Advice(cause, f"Move its text into {target}, which exists already.")
    command = None if file.missing else scene.move(file.path, file.other)
    hides = scene.paths.basename(file.other).startswith("CLAUDE") and scene.is_below(file.other)
    uses_agents = (scene.trace.import_host or "").endswith("AGENTS.md")
    care = ", and add @AGENTS.md to it, which it would else hide" if hides and uses_agents else ""
    return Advice(cause, f"{verb} it to {target}{care}.", command)


def _config_moved(file: SkippedFile, scene: Scene) -> Advice:
    cause = f"CLAUDE_CONFIG_DIR points at {scene.name(file.detail)}, so ~/.claude is not read."
    return _moved(file, scene, cause)


def _memory_topic(file: SkippedFile, scene: Scene) -> Advice:
    return Advice(
        f"Of auto memory only {names.MEMORY_NAME} loads; Claude sees this file if it opens it.",
        f"Put what Claude must always know in {scene.name(file.other)}.",
    )


def _other_memory(file: SkippedFile, scene: Scene) -> Advice:
    cause = f"A session that starts here takes its memory from {scene.name(file.other)} alone."
    return _moved(file, scene, cause, "If it belongs to this project, move")


def _folder_not_enabled(file: SkippedFile, scene: Scene) -> Advice:
    folder, switch = file.other or "", names.ADDED_FOLDERS_SWITCH
    cause = (
        f"A folder given with --add-dir supplies instruction files only while {switch} is on."
        if file.detail == switch
        else f"{scene.name(folder)} is added by permissions.additionalDirectories, "
        "which supplies no instruction files."
    )
    remedy = "Start with both the flag and the variable."
    return Advice(cause, remedy, scene.start_with_folder(folder, switch))


def _not_markdown(file: SkippedFile, scene: Scene) -> Advice:
    cause = "A rules folder gives only the files whose name ends in .md, in lower case."
    return _moved(file, scene, cause, "Rename")


def _other_tool(file: SkippedFile, scene: Scene) -> Advice:
    cause = f"It is {file.detail}'s instruction file, which Claude Code does not read."
    if not file.other:
        return import_it(file, scene, cause)
    if file.taken:
        return Advice(cause, f"Keep {scene.name(file.other)} in step with it.")
    remedy = "Copy it to the rules folder, where only a paths: key scopes a rule."
    return Advice(cause, remedy, scene.copy(file.path, file.other))


def _wrong_name(file: SkippedFile, scene: Scene) -> Advice:
    own, right = scene.paths.basename(file.path), scene.paths.basename(file.other or "")
    slip = "in that letter case" if own.lower() == right.lower() else f"not {own}"
    return _moved(file, scene, f"Claude Code looks for the exact name {right}, {slip}.", "Rename")


def _wrong_location(file: SkippedFile, scene: Scene) -> Advice:
    folder, name = scene.paths.split(file.path)
    return _moved(file, scene, f"Claude Code does not look for {name} in {scene.name(folder)}.")


def _outside(file: SkippedFile, scene: Scene) -> Advice:
    folder = file.other or scene.paths.dirname(file.path)
    if file.detail:
        return Advice(
            "An added folder gives its own top-level files at the start, and nothing on demand.",
            f"Make it an always-on file of that folder, or start in {scene.name(folder)}.",
            scene.start_in(folder),
        )
    return Advice(
        f"It belongs to {scene.name(folder)}, which is neither above nor below the start folder.",
        "Start there, or add that folder.",
        scene.start_with_folder(folder, names.ADDED_FOLDERS_SWITCH),
    )


def _not_imported(file: SkippedFile, scene: Scene) -> Advice:
    if file.missing:
        return Advice("There is no file at this path.", "Check its spelling, or create it.")
    return import_it(file, scene, "It is not an instruction file, and none that loads imports it.")


PLACE_CAUSES = {
    "config-dir-moved": _config_moved,
    "memory-topic-file": _memory_topic,
    "memory-other-project": _other_memory,
    "add-dir-not-enabled": _folder_not_enabled,
    "rule-not-markdown": _not_markdown,
    "other-tool": _other_tool,
    "wrong-name": _wrong_name,
    "wrong-location": _wrong_location,
    "outside-project": _outside,
    "not-imported": _not_imported,
}
