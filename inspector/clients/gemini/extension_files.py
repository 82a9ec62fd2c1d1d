"""The instruction files that Gemini CLI's installed extensions bring."""

import os
from collections.abc import Iterator

from inspector.clients.common.load_log import LoadLog
from inspector.clients.gemini import names
from inspector.clients.gemini.configuration import Configuration, read_json, strings
from inspector.model.blocks import as_object
from inspector.util.filesystem import forward_slashes


def extensions_folder(configuration: Configuration) -> str:
    return os.path.join(configuration.folder, "extensions")


def extension_files(configuration: Configuration, log: LoadLog) -> Iterator[tuple[str, str, bool]]:
    """Each path that a manifest names, with the extension's name and whether it is on."""
    store = extensions_folder(configuration)
    switches = read_json(os.path.join(store, "extension-enablement.json"), log)
    for folder in (os.path.join(store, name) for name in log.names(store)):
        manifest = read_json(os.path.join(folder, "gemini-extension.json"), log)
        if not isinstance(name := manifest.get("name"), str):
            continue
        if configuration.only_extensions:
            is_on = name.lower() in configuration.only_extensions
        else:
            rules = strings(as_object(switches.get(name)).get("overrides"))
            is_on = _is_on(rules, configuration.cwd)
        for file in strings(manifest.get("contextFileName")) or [names.MAIN_NAME]:
            yield os.path.normpath(os.path.join(folder, file)), name, is_on


def _is_on(rules: list[str], cwd: str) -> bool:
    """The last rule that covers the working directory decides."""
    here = _between_slashes(cwd)
    for rule in reversed(rules):
        folder = _between_slashes(rule.removeprefix("!").removesuffix("*"))
        if here == folder or (rule.endswith("*") and here.startswith(folder)):
            return not rule.startswith("!")
    return True


def _between_slashes(path: str) -> str:
    return f"/{forward_slashes(path).strip('/')}/".replace("//", "/")
