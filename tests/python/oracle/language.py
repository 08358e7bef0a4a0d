"""A finite set of outputs, and what it implies for each token at each prefix.

An output is a tuple of pieces. A piece is fixed text, or a tuple of the ways to write one thing, so
that outputs which differ only in whitespace, escapes or control tokens are listed once.
"""

import functools
import math
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple


class Way(NamedTuple):
    written: bytes | tuple[str]  # Bytes, or the name of one control token.
    decoded: str  # What a ban reads.


def plain(text):
    return Way(text.encode(), text)


def ways_of(piece):
    return (plain(piece),) if isinstance(piece, str) else piece


def up_to(count, characters):
    """The pieces for any run of at most `count` of the characters."""
    return (tuple(map(plain, ["", *characters])),) * count


class TooLarge(Exception):
    """The case has too many outputs to list."""


def is_word_character(character):
    return character == "_" or unicodedata.category(character)[0] in "LMN"


@dataclass(frozen=True)
class Ban:
    words: tuple[str, ...] = ()
    ignore_case: bool = False
    whole_words: bool = False

    # The unread rests of the words that have begun, and whether the last character was part of a
    # word. An empty rest is a whole word that counts unless a word character comes next.
    START = (frozenset(), False)

    def fold(self, text):
        # Equal to simple case folding for the characters that the cases use.
        return text.lower() if self.ignore_case else text

    def read(self, state, text):
        """The state after the text, or None if a banned word has occurred."""
        rests, in_word = state
        for character in self.fold(text) if self.words else "":
            is_word = self.whole_words and is_word_character(character)
            if "" in rests and not is_word:
                return None
            begun = () if in_word and is_word else map(self.fold, self.words)
            rests = frozenset(rest[1:] for rest in (*rests, *begun) if rest[:1] == character)
            if "" in rests and not is_word:
                return None
            in_word = is_word
        return rests, in_word

    @staticmethod
    def may_end(state):
        return "" not in state[0]


class Node:
    """A point in the outputs, from which at least one clean output can be finished."""

    __slots__ = ("edges", "is_end", "longest")

    def __init__(self, edges, is_end=False):
        self.edges = edges  # Pairs of a byte or a control token's name, and the Node after it.
        self.is_end = is_end
        self.longest = max((1 + node.longest for _, node in edges), default=0)


def clean_outputs(outputs, ban, control_tokens):
    """The Node at which the outputs without a banned word start, or None if there are none."""
    trie, made = {}, {}
    for output in outputs:
        branch = trie
        for piece in output:
            branch = branch.setdefault(piece, {})
        branch[None] = None

    def make(branch, state):
        if (key := (id(branch), state)) in made:
            return made[key]
        edges, is_end = [], None in branch and ban.may_end(state)
        for piece, child in branch.items():
            ways = ways_of(piece) if piece is not None else ()
            named = [way for way in ways if way.written[:1] in [(name,) for name in control_tokens]]
            for written, decoded in named or [
                way for way in ways if isinstance(way.written, bytes)
            ]:
                after = ban.read(state, decoded)
                if after is None or (node := make(child, after)) is None:
                    continue
                for symbol in reversed(written):
                    node = Node([(symbol, node)])
                edges += node.edges
                is_end |= node.is_end
        made[key] = Node(edges, is_end) if edges or is_end else None
        return made[key]

    return make(trie, Ban.START)


class Prefix(NamedTuple):
    """The text so far. Texts that differ only in how their pieces are written share one."""

    nodes: frozenset[Node]
    strips_space: bool = False  # The next token's leading space is no part of the text.

    @property
    def is_complete(self):
        return any(node.is_end for node in self.nodes)


class Language:
    """The outputs as one vocabulary writes them."""

    def __init__(self, start, tokens, strips_leading_space):
        """`tokens` maps each id that is no stop token to what it writes, as in a Way."""
        self.start = Prefix(frozenset([start]), strips_leading_space)
        self.longest = start.longest
        self.has_every_byte = {bytes([byte]) for byte in range(256)} <= set(tokens.values())
        self._tries = [self._trie(tokens, strips) for strips in (False, True)]
        self._steps = functools.cache(self._steps)
        self.moves = functools.cache(self.moves)
        self.tokens_needed = functools.cache(self.tokens_needed)

    @staticmethod
    def _trie(tokens, strips_space):
        root = ([], {})
        for token, written in tokens.items():
            branch = root
            for symbol in written[strips_space and written[:1] == b" " :]:
                branch = branch[1].setdefault(symbol, ([], {}))
            branch[0].append(token)
        return root

    def _steps(self, nodes):
        steps = {}
        for node in nodes:
            for symbol, target in node.edges:
                steps.setdefault(symbol, []).append(target)
        return {symbol: frozenset(targets) for symbol, targets in steps.items()}

    def moves(self, prefix):
        """Maps each token that leaves the text a prefix of some output to that Prefix."""
        moves, pending = {}, [(self._tries[prefix.strips_space], prefix.nodes)]
        while pending:
            (tokens, children), nodes = pending.pop()
            for token in tokens:
                moves[token] = Prefix(nodes)
            if children:
                steps = self._steps(nodes).items()
                pending += [(children[key], after) for key, after in steps if key in children]
        return moves

    def tokens_needed(self, prefix):
        """The fewest tokens that finish an output, the stop token included. It may be infinite."""
        if prefix.is_complete:
            return 1
        return 1 + min(map(self.tokens_needed, self.moves(prefix).values()), default=math.inf)
