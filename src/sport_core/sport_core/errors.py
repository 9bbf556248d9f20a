"""The one error that users are meant to see."""

from sport_core.words import printable


class InputError(Exception):
    """Something the user supplied cannot be used. Reads as one line: ``subject: cause``."""

    def __init__(self, subject: object, cause: object) -> None:
        self.subject = str(subject)
        self.cause = " ".join(str(getattr(cause, "strerror", None) or cause).split())
        super().__init__(printable(f"{self.subject}: {self.cause}"))
