"""The plugins that Claude Code knows of, and why one is not used."""

import os
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.extensions.json_files import JsonFile, strings
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.settings import has_broken_guard
from inspector.model.blocks import Json, as_list, as_object
from inspector.model.extensions import Cause
from inspector.model.fixes import SetJson

MANIFEST = os.path.join(".claude-plugin", "plugin.json")
_CATALOGUE = os.path.join(".claude-plugin", "marketplace.json")
_PATH_KEYS = ("skills", "commands", "agents", "hooks", "outputStyles", "mcpServers")


class Plugin(Struct, frozen=True):
    """One plugin's folder, with the cause if nothing in it loads."""

    name: str
    folder: str
    manifest: JsonFile
    hook_files: tuple[JsonFile, ...] = ()
    cause: Cause | None = None
    managed: bool = False  # managed settings turn it on

    def paths(self, key: str) -> list[str]:
        """The paths that the manifest names for one kind of part."""
        named = strings(self.manifest.data.get(key))
        return [os.path.normpath(os.path.join(self.folder, path)) for path in named]


def find_plugins(setup: Setup, unused: bool) -> list[Plugin]:
    """The plugins that are turned on and, with `unused`, the others of each marketplace."""
    given = (setup.configuration.absolute(folder) for folder in setup.flags.plugin_folders)
    plugins = [read_plugin(setup, folder) for folder in given]
    plugins += _from_marketplaces(setup, unused)
    own = {setup.configuration.user_folder: setup.source_disabled("user")}
    for folder in setup.project_folders:
        own[os.path.join(folder, ".claude")] = setup.source_disabled("project") or setup.untrusted
    for base, cause in own.items():
        for name in setup.names(skills := os.path.join(base, "skills")):
            if setup.files.state(os.path.join(skills, name, MANIFEST)) == "file":
                plugins.append(read_plugin(setup, os.path.join(skills, name), cause))
    # A plugin that --plugin-dir gives takes the place of an installed one of the same name.
    used: dict[str, Plugin] = {}
    return [one for one in plugins if one.cause or used.setdefault(one.name, one) is one]


def read_plugin(
    setup: Setup, folder: str, cause: Cause | None = None, listing: Json | None = None
) -> Plugin:
    """`listing` is the plugin's entry in its marketplace, which stands in for a manifest."""
    manifest = setup.json(os.path.join(folder, MANIFEST))
    if manifest.text:
        cause = cause or _invalid(manifest)
    else:
        manifest = JsonFile(None, data=listing or {})
    name = manifest.data.get("name")
    plugin = Plugin(name if isinstance(name, str) else os.path.basename(folder), folder, manifest)
    paths = dict.fromkeys((os.path.join(folder, "hooks", "hooks.json"), *plugin.paths("hooks")))
    hook_files = [setup.json(path) for path in paths]
    if isinstance(inline := manifest.data.get("hooks"), dict):
        hook_files.append(replace(manifest, data={"hooks": inline.get("hooks", inline)}))
    for file in hook_files:
        if not cause and not file.error and has_broken_guard(file.data):
            cause = Cause("guard-hook-invalid", "plugin", other=file.path)
    return replace(plugin, hook_files=tuple(hook_files), cause=cause)


def _invalid(manifest: JsonFile) -> Cause | None:
    def cause(detail: str, *edits: SetJson) -> Cause:
        return Cause("plugin-invalid", detail=detail, other=manifest.path, edits=edits)

    if manifest.error:
        return cause(manifest.error.cause)
    name = manifest.data.get("name")
    if not isinstance(name, str) or not name or " " in name:
        return cause("it needs a name without spaces")
    for key in _PATH_KEYS:
        value = manifest.data.get(key)
        for path in strings(value):
            if not path.startswith("./"):
                paths = [f"./{one.removeprefix('./')}" for one in strings(value)]
                right = paths if isinstance(value, list) else paths[0]
                edit = SetJson(manifest.path or "", (key,), right)
                return cause(f"the path {path} under {key} does not begin with ./", edit)
            if key == "agents" and not path.endswith(".md"):
                return cause(f"agents must name .md files, which {path} is not")
    return None


def _from_marketplaces(setup: Setup, unused: bool) -> Iterator[Plugin]:
    home = os.path.join(setup.configuration.user_folder, "plugins")
    records = setup.json(os.path.join(home, "installed_plugins.json")).data.get("plugins")
    installs = as_object(records)
    offered = dict(_offers(setup, setup.json(os.path.join(home, "known_marketplaces.json")).data))
    for key in dict.fromkeys((*offered, *installs)):
        enabled, settings = setup.entry("enabledPlugins", key)
        if not (enabled or unused):
            continue
        offer = offered.get(key) or _Offer({"name": key.partition("@")[0]})
        copies = _copies(installs.get(key), setup)
        here = [offer.folder] if offer.in_place else [path for path in copies if copies[path]]
        cause = offer.cause
        if not cause and not enabled:
            cause = _disabled(setup, key, bool(here))
        if not cause and not here:
            cause = Cause("plugin-not-installed", detail=key)
        if folder := next(filter(None, (*here, *copies, offer.folder)), None):
            plugin = read_plugin(setup, folder, cause, offer.listing)
            yield replace(plugin, managed=settings is not None and settings.scope == "managed")


def _disabled(setup: Setup, key: str, installed: bool) -> Cause:
    _, settings = setup.entry("enabledPlugins", key)
    path = settings.file.path if settings else None
    edit = SetJson(path or setup.settings_path("local"), ("enabledPlugins", key), True)
    if not installed:
        return Cause("plugin-disabled", "not-installed", key)
    return Cause("plugin-disabled", "" if path else "unnamed", key, path, edits=(edit,))


def _copies(records: Any, setup: Setup) -> dict[str, bool]:
    """The folder of each installed copy, and whether it is installed for this project."""
    copies: dict[str, bool] = {}
    for record in map(as_object, as_list(records) or [records]):
        for path in map(setup.configuration.absolute, strings(record.get("installPath"))):
            is_here = record.get("projectPath") in (setup.cwd, setup.configuration.key)
            is_shared = record.get("scope", "user") in ("user", "managed")
            copies[path] = copies.get(path, False) or is_here or is_shared
    return copies


class _Offer(Struct, frozen=True):
    """A plugin as its marketplace lists it."""

    listing: Json
    folder: str | None = None
    in_place: bool = False  # it is used from the marketplace's own folder
    cause: Cause | None = None


def _offers(setup: Setup, known: Json) -> Iterator[tuple[str, _Offer]]:
    markets: dict[str, tuple[Any, Cause | None]] = {name: (known[name], None) for name in known}
    for value, settings in setup.values("extraKnownMarketplaces"):
        for name, market in as_object(value).items():
            cause = setup.untrusted if settings.scope in ("project", "local") else None
            markets.setdefault(name, (market, cause))
    for name, (market, cause) in markets.items():
        source = as_object(as_object(market).get("source"))
        in_place = source.get("source") == "directory"
        place = source.get("path") if in_place else as_object(market).get("installLocation")
        if not isinstance(place, str):
            continue
        root = setup.configuration.absolute(place)
        listed = setup.json(os.path.join(root, _CATALOGUE)).data.get("plugins")
        for listing in map(as_object, as_list(listed)):
            below = listing.get("source")
            folder = os.path.normpath(os.path.join(root, below)) if isinstance(below, str) else None
            offer = _Offer(listing, folder, in_place and folder is not None, cause)
            yield f"{listing.get('name')}@{name}", offer
