"""The steps of a query that depend on how a trie stores its words.

Here they are for the plain trie. `packed.py` has the same steps for the packed one, and the
kernels that call them compile once for each.
"""

from foreword.counts.trie import Trie, descend, search
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import signed
from foreword.runtime.jit import generic, inline


@inline
def successors(trie: Trie, context: int) -> tuple[int, int]:
    return signed(trie.first_child[context]), signed(trie.first_child[context + 1])


@generic
def descend_tokens(
    trie: Trie, nodes: Array, words: Array, count: int, tokens: Array, word_after: Array
) -> None:
    """`descend` for some tokens of a text. word_after[t - 1] is what token t will look for next."""
    descend(trie, nodes, words, count)


@generic
def descend_state(trie: Trie, nodes: Array, words: Array, count: int) -> None:
    """`descend` for one word after each context of a state, shortest first."""
    descend(trie, nodes, words, count)


@generic
def first_from(trie: Trie, state: Array, word: int) -> int:
    """The first successor of a state's last context whose word is at least `word`, not 0."""
    low, high = successors(trie, state[-1])
    return search(trie, low, high, word - 1) + 1


@generic
def word_of(trie: Trie, state: Array, node: int) -> int:
    """The word of a successor of a state's last context, or of a unigram if the state is empty."""
    return signed(trie.word[node])
