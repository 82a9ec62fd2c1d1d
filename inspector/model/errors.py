"""The errors that front ends show to users."""

from os import PathLike, fspath


class AppError(Exception):
    """A failure that a front end shows, in one line that names the file and the cause."""

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.cause = cause
        self.path = None if path is None else fspath(path)
        self.line = line
        place = f"{self.path}:{line}" if line else self.path
        super().__init__(f"{place}: {cause}" if self.path else cause)


class InputError(AppError):
    """Bad input, or an action that failed for a cause which the user can fix."""

    @classmethod
    def from_os(cls, error: OSError, path: str | PathLike[str]) -> "InputError":
        return cls(error.strerror or str(error), path)


class UnexpectedError(AppError):
    """A bug in this app. `details` are fit for a bug report, and hold no prompt text."""

    def __init__(self, cause: str, details: str) -> None:
        super().__init__(cause)
        self.details = details
