"""The exceptions that users see, and the logger that carries notices."""

import logging

log = logging.getLogger("foreword")


class ForewordError(Exception):
    """A fault the user can mend. The message is one line: the cause, then the remedy."""


class EncodingError(ForewordError):
    """A file's bytes do not decode."""


class NotTextError(ForewordError):
    """A file is empty or binary."""
