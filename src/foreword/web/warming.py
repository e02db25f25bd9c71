"""Running each kernel once before the server is ready, so that no keystroke waits for one."""

import logging

from foreword.errors import log
from foreword.models.training import train
from foreword.tasks.suggestions.suggester import Suggester

_SAMPLE = "The red fox runs. The hen sits."


def warm_queries(suggester: Suggester) -> None:
    suggester.warm_up()
    suggester.model.score([_SAMPLE])
    list(suggester.model.score_tokens([_SAMPLE]))


def warm_training() -> None:
    def is_wanted(record: logging.LogRecord) -> bool:
        return "discounts" not in record.getMessage()  # The sample is too small for them.

    log.addFilter(is_wanted)
    try:
        train([_SAMPLE], 3)
    finally:
        log.removeFilter(is_wanted)
