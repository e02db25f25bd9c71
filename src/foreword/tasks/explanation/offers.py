"""Explaining a suggestion in the terms in which the suggester read the text."""

import numpy as np

from foreword.errors import ForewordError
from foreword.tasks.explanation.explain import Explanation, explain_id
from foreword.tasks.suggestions.cursor import read_cursor
from foreword.tasks.suggestions.suggester import Suggester
from foreword.tasks.suggestions.writing import needs_space
from foreword.text.events import START


def explain_offer(suggester: Suggester, text: str, offer: str) -> list[Explanation]:
    """Each token of an offer that replaces the word being typed. Personal words play no part."""
    lexicon = suggester.lexicon
    cursor = read_cursor(text, lexicon.splitter)
    lead = " " * (not cursor.typed and needs_space(cursor.before))
    context = lexicon.context(cursor.before + lead)
    tokens = lexicon.context(offer.strip())
    tokens = tokens[tokens != START]
    if not len(tokens):
        raise ForewordError(f"The model sees no word in {offer!r:.60}; give a suggestion's word.")
    return [
        explain_id(lexicon.model, word, np.append(context, tokens[:at]))
        for at, word in enumerate(tokens.tolist())
    ]
