"""Small registries, and the requests that they render to."""

import json

from inspector.api import Session
from inspector.features.checks.registry_turns import registry_findings
from inspector.model.environment import Options
from inspector.sources.registry.source import RegistrySource
from inspector.tokens.counter import TokenCounter

NAME = "prompt-sections.toml"
MODEL = 'model = "claude-sonnet-5-5"\n'
# Above that model's cache minimum, and with no sentence twice.
LONG = " ".join(f"Shelf {number} holds the parts of bike {number}." for number in range(90))
HELLO = [{"role": "user", "content": "Hello"}]


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def entry(header, **keys):
    return f"[[{header}]]\n" + "".join(f"{key} = {toml(value)}\n" for key, value in keys.items())


def section(name, text=None, **keys):
    return entry("section", name=name, **({} if text is None else {"text": text}), **keys)


def tool(name, **keys):
    described = "Counts stock. Use it when asked. Not for prices. Returns a number."
    return entry("tool", name=name, **({"description": described} | keys))


def turns(*changes):
    return "".join(entry("turn", set=values) for values in changes)


def write(folder, *entries, **top):
    """The path of a new registry with these entries and top-level keys."""
    path = folder / NAME
    head = "".join(f"{key} = {toml(value)}\n" for key, value in top.items())
    path.write_text(("" if "model" in top else MODEL) + head + "".join(entries), encoding="utf-8")
    return path


def texts(blocks):
    return [block["text"] for block in blocks]


def system(path, variables=None, **options):
    return texts(Session(path, variables, **options).request(HELLO).get("system", ()))


def findings(path, env, **variables):
    options = Options(variables=variables)
    return registry_findings(
        RegistrySource(str(path), env, options).render_session(), TokenCounter("quick").measure
    )


def rules(found):
    return [finding.rule for finding in found]


CORE = section("core", LONG, changes="never", breakpoint=True)
