"""Render a section registry in your own program, and record what your program sends.

Importing this loads neither Qt nor the `anthropic` package.
"""

from inspector.api.recording import record
from inspector.api.session import Arguments, Session
from inspector.model.errors import InputError

__all__ = ["Arguments", "InputError", "Session", "record"]
