"""What the counts cannot tell about English. Every list here is model-labelled."""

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

# Everyday words that the counts lack or barely count, each with a word that is about as common.
UNDERCOUNTED = {"hi": "hello", "oh": "hello", "ok": "hello", "lol": "okay", "mom": "dad"}
UNDERCOUNTED |= {"cannot": "able", "dr": "sir", "mr": "sir", "tv": "television"}

# The beginnings of words that are listed only as the British spell them.
AMERICAN = {"favour": "favor", "flavour": "flavor", "harbour": "harbor", "humour": "humor"}
AMERICAN |= {"labour": "labor", "neighbour": "neighbor", "theatre": "theater", "travell": "travel"}

# The furniture of web pages, and pieces of words: far commoner in the counts than in writing.
WEB_WORDS = """
    browser cart click comments copyright download ebay forum forums item items javascript link
    links listing listings login online page pages post posted posts privacy product products rating
    ratings reserved review reviews rights search shipping site sites thread upgrade user users web
    website topic window checking customers
    al co de don ii la re st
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
ENDINGS = {"n't": "not", "'d": "would", "'ll": "will", "'m": "am", "'re": "are", "'s": "is"}
ENDINGS |= {"'ve": "have"}
_IRREGULAR = {"can't": ("can", "not"), "won't": ("will", "not"), "let's": ("let", "us")}


def expand(word: str) -> tuple[str, str] | None:
    """The two words that a contraction stands for.

    >>> expand("don't"), expand("o'clock")
    (('do', 'not'), None)
    """
    regular = ((word.removesuffix(end), ENDINGS[end]) for end in ENDINGS if word.endswith(end))
    return _IRREGULAR.get(word) or next(regular, None)


def models_for(first: str, second: str) -> tuple[str, str]:
    """Two words such that what follows both can follow the contraction of `first second`."""
    if first in ("do", "does", "did"):
        return "not", "you"  # Both take a bare verb, where "do" itself takes an object.
    if first == "let":
        return "we", "will"
    return (first if second == "not" else second), second
