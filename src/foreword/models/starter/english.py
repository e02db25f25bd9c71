"""What the counts cannot tell about English. Every list here is model-labelled."""

from typing import NamedTuple

# Words that open sentences, by relative weight.
OPENERS = {
    20: "i",
    14: "the",
    5: "it we you this",
    3: "i'm it's he they but and if what in so",
    2: "a my she there thanks how that when",
    1: """thank please that's do can just yes no hi hello good we're you're don't let's i've i'll
        is are for as at all our your now why then after one well maybe here""",
}

# Everyday words that the counts lack or barely count, each with a word that is used alike.
UNDERCOUNTED = {"hi": "hello", "oh": "yeah", "ok": "okay", "lol": "okay", "mom": "dad"}
UNDERCOUNTED |= {"dr": "mrs", "mr": "mrs", "tv": "television"}

# The beginnings of words that are listed only as the British spell them.
AMERICAN = {"favour": "favor", "flavour": "flavor", "harbour": "harbor", "humour": "humor"}
AMERICAN |= {"labour": "labor", "neighbour": "neighbor", "theatre": "theater", "travell": "travel"}

# The furniture of web pages, and pieces of words: far commoner in the counts than in writing.
WEB_WORDS = """
    al blackjack browser cart casino checking click co comments copyright customers de don download
    downloads ebay encyclopedia forum forums ii item items javascript la link links listing listings
    login newsletters online page pages poker post posted posts privacy product products rating
    ratings re reserved review reviews rights ringtone ringtones search shipping site sites slots
    spyware st thread threads topic topics upgrade user users web website window
"""

# Pairs that people write to each other far more often than web pages do.
CONVERSATIONAL = """
    are you, good luck, good morning, good night, happy birthday, how are, i don't, i hope,
    love you, miss you, my friend, no problem, please let, right now, see you, so much, very much
"""

# Pairs from pornographic pages that the company of their words does not give away.
SUGGESTIVE = """
    adult baby, adult content, adult entertainment, adult friend, adult fun, adult material,
    adult games, adult personal, barely legal, girls bound, girls gone, gone wild, hairy bush,
    school girl, school girls, strip club, strip clubs, strip poker, wet pants,
    women seeking
"""

CAPITALISED = """
    I I'd I'll I'm I've Dr Mr Mrs OK TV
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday
    January February April June July August September October November December Christmas Easter
    Africa African America American Americans Asia Asian Australia Australian Britain British
    California Canada Canadian Chinese England English Europe European France French German Germany
    India Indian Ireland Irish Italian Italy Japan Japanese London Mexico Paris Russia Russian
    Scotland Spain Spanish Washington York
"""

# The word that each ending stands for.
_ENDINGS = {"n't": "not", "'d": "would", "'ll": "will", "'m": "am", "'re": "are", "'s": "is"}
_ENDINGS |= {"'ve": "have"}
_IRREGULAR = {"can't": "can not", "cannot": "can not", "let's": "let us", "won't": "will not"}
# Another verb that takes the same complements. Sharing them rules out the "i" of "am i".
_ALIKE = {"am": "are", "are": "am", "have": "has", "is": "am", "will": "would", "would": "will"}


class Contraction(NamedTuple):
    first: str
    second: str
    share: float  # Of the occurrences of `first second`.
    follows_like: tuple[str, str]  # It can come after what both of these come after.
    precedes_like: tuple[str, str]


def contraction(word: str) -> Contraction | None:
    """How a word is used, if it stands for two.

    >>> contraction("don't")[:2], contraction("o'clock")
    (('do', 'not'), None)
    """
    regular = (f"{word[: -len(end)]} {_ENDINGS[end]}" for end in _ENDINGS if word.endswith(end))
    if not (long_form := _IRREGULAR.get(word) or next(regular, None)):
        return None
    first, second = long_form.split()
    if second == "not":
        # "Do" alone takes an object. What follows both "not" and "you" is a bare verb.
        precedes_like = ("you" if first in ("do", "does", "did") else first), "not"
        return Contraction(first, second, 0.8, (first, first), precedes_like)
    is_rare = first in ("how", "who", "why") and second != "is"
    precedes_like = ("we", "will") if first == "let" else (second, _ALIKE[second])
    # "We" is only ever a subject, which keeps "you're" from following "thank".
    return Contraction(first, second, 0.02 if is_rare else 0.5, (first, "we"), precedes_like)
