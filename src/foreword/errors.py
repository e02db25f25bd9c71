"""The one exception, and the logger that carries notices."""

import logging

log = logging.getLogger("foreword")


class ForewordError(Exception):
    """A fault the user can mend. The message is one line: the cause, then the remedy."""
