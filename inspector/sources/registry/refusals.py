"""The tools of a registry that the API refuses."""

import re
from collections.abc import Iterator

from inspector.formats.registry.types import Tool
from inspector.sources.registry.request import RenderedRequest


def refused_tools(request: RenderedRequest) -> Iterator[tuple[Tool, str, str]]:
    """Each tool that makes the API refuse this request, with the fault and its fix."""
    tools = [one.tool for one in request.all_tools if not one.reason]
    for tool in tools:
        if not re.fullmatch(r"[\w-]+", tool.name, re.ASCII):
            message = f'The API refuses a tool with the name "{tool.name}".'
            fix = "Use only ASCII letters, digits, _ and - in it."
            yield tool, message, fix
        if tool.input_schema.get("type") != "object":
            message = f'The API refuses "{tool.name}": its input_schema is not of an object.'
            fix = 'Set type = "object" at the top of it, with the arguments as its properties.'
            yield tool, message, fix
    if tools and all(tool.deferred for tool in tools):
        message = "Every enabled tool is deferred, and the API refuses such a request."
        fix = "Add one that is not deferred, through which the model loads the others."
        yield tools[0], message, fix
