"""The one error that front ends show to users."""

from os import PathLike, fspath


class InputError(Exception):
    """Bad input or a failed action, in one line that names the file and the cause."""

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.cause = cause
        self.path = None if path is None else fspath(path)
        self.line = line
        place = f"{self.path}:{line}" if line else self.path
        super().__init__(f"{place}: {cause}" if self.path else cause)

    @classmethod
    def from_os(cls, error: OSError, path: str | PathLike[str]) -> "InputError":
        return cls(error.strerror or str(error), path)
