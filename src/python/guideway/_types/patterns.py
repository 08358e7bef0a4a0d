"""Rewrites a field's pattern from Rust's or Python's dialect into Guideway's.

Their named classes hold all scripts, and differ at the edges. So each has a narrow form, for where
a character must be in it, and a wide form, for where a character must not.
"""

import functools
import re

from guideway._types.ranges import either

_NARROW = {"d": "0-9", "s": r"\p{White_Space}", "w": r"\p{L}\p{M}\p{Nd}_"}
_WIDE = {
    "d": r"\p{Nd}\p{Cn}",
    "s": r"\p{White_Space}\x1c-\x1f",
    "w": r"\p{L}\p{M}\p{N}\p{Pc}\p{Cn}\u200c\u200d\u24b6-\u24e9\u{1f130}-\u{1f189}",
}
_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x", re.ASCII: "a"}
_ESCAPE = r"\\[pPxuUb]\{[^}]*\}|\\."
_TOKEN = re.compile(rf"{_ESCAPE}|\(\?<?!|\(\?[a-zA-Z-]+[:)]|.", re.DOTALL)
_MEMBER = re.compile(rf"{_ESCAPE}|.", re.DOTALL)
_RUST_MEMBER = re.compile(rf"{_ESCAPE}|\[:\^?[a-z]+:\]|&&|--|~~|.", re.DOTALL)
_LONE_DASH = re.compile("-(?!-)")
_COMMENT = re.compile(".*")
_OTHER_LINE_ENDS = r"[\r\u2028\u2029]"


def translate(pattern: str | re.Pattern[str], engine: str) -> str:
    if isinstance(pattern, str):
        return _Translator(pattern, rust=engine == "rust-regex").run()
    flags = "".join(letter for flag, letter in _FLAGS.items() if pattern.flags & flag)
    return _Translator((f"(?{flags})" if flags else "") + pattern.pattern, rust=False).run()


@functools.cache
def _python_word() -> str:
    """Python's `\\w` in the basic plane. Its Unicode may be older than Guideway's."""
    runs = re.findall(r"\w+", "".join(map(chr, range(0x10000))))
    return "".join(f"{run[0]}-{run[-1]}" for run in runs)


class _Translator:
    """Pydantic has compiled the pattern, so it is well formed."""

    def __init__(self, pattern: str, rust: bool) -> None:
        self._pattern, self._position, self._rust = pattern, 0, rust
        self._flags: set[str] = set()  # Those that have been turned on so far.

    def run(self) -> str:
        output = []
        negations = [False]  # For each open group, whether it must fail to match.
        while token := self._take(_TOKEN):
            if token.startswith("("):
                negations.append(negations[-1] != token.endswith("!"))
            if token.endswith(")") and not token.startswith("\\") and len(negations) > 1:
                negations.pop()
            output.append(self._outside_class(token, negations[-1]))
        return "".join(output)

    def _take(self, token: re.Pattern[str]) -> str:
        match = token.match(self._pattern, self._position)
        self._position = match.end() if match else self._position
        return match[0] if match else ""

    def _skip(self, text: str) -> bool:
        found = self._pattern.startswith(text, self._position)
        self._position += found * len(text)
        return found

    def _outside_class(self, token: str, negated: bool) -> str:
        if token == "[":
            return self._class(negated)
        if token == "#" and "x" in self._flags:
            return token + self._take(_COMMENT)
        if re.fullmatch(r"\(\?[a-zA-Z-]+[:)]", token):
            self._flags.update(token[2:-1].partition("-")[0])
            # Guideway lacks these flags, and they allow nothing that it could generate otherwise.
            token = re.sub("-(?=[:)])", "", re.sub("[uUR]", "", token))
            return "" if token == "(?)" else token
        if "m" in self._flags and token in "^$":
            return f"(?<!{_OTHER_LINE_ENDS})^" if token == "^" else f"$(?!{_OTHER_LINE_ENDS})"
        return self._named_class(token, negated) or self._boundary(token) or token

    def _members(self, letter: str, negated: bool) -> str:
        if "a" in self._flags:
            return r"\t-\r " if letter == "s" else f"\\{letter}"
        if negated:
            return _WIDE[letter]
        return _python_word() if letter == "w" and not self._rust else _NARROW[letter]

    def _named_class(self, token: str, negated: bool) -> str | None:
        if not re.fullmatch(r"\\[dswDSW]", token):
            return None
        inverse = token.isupper()
        members = self._members(token[1].lower(), negated != inverse)
        return f"(?-i:[{'^' * inverse}{members}])"  # Folding case would add members.

    def _boundary(self, token: str) -> str | None:
        if not token.startswith((r"\b", r"\B", r"\<", r"\>")):
            return None
        word, maybe = (f"[{self._members('w', wide)}]" for wide in (False, True))
        start, end = f"(?<!{maybe})(?={word})", f"(?<={word})(?!{maybe})"
        inside, outside = f"(?<={word})(?={word})", f"(?<!{maybe})(?!{maybe})"
        known = {r"\b": either([start, end]), r"\B": either([inside, outside])}
        if self._rust:
            known |= {r"\<": start, r"\b{start}": start, r"\>": end, r"\b{end}": end}
        return known.get(token)

    def _class(self, negated: bool) -> str:
        """Reads a class from after its `[`, with Rust's nesting and set operations."""
        inverse = self._skip("^")
        negated ^= inverse
        result, operator = self._union(negated, r"\]" * self._skip("]"))
        while operator in ("&&", "--", "~~"):
            right, following = self._union(negated != (operator == "--"))
            result = {
                "&&": f"(?:(?={right}){result})",
                "--": f"(?:(?!{right}){result})",
                "~~": f"(?:(?!{right}){result}|(?!{result}){right})",
            }[operator]
            operator = following
        if not inverse:
            return result
        return f"[^{result[1:]}" if result.startswith("[") else rf"(?:(?!{result})[\s\S])"

    def _union(self, negated: bool, members: str = "") -> tuple[str, str]:
        """The members up to an operator or the closing bracket, and that token."""
        nested = []
        member = _RUST_MEMBER if self._rust else _MEMBER
        while (token := self._take(member)) not in ("]", "&&", "--", "~~", ""):
            if token == "[" and self._rust:
                nested.append(self._class(negated))
            elif token in (r"\d", r"\s", r"\w") and "i" not in self._flags:
                # A dash beside a named class makes no range.
                members += self._members(token[1], negated) + r"\-" * bool(self._take(_LONE_DASH))
            elif named := self._named_class(token, negated):
                nested.append(named)
            else:
                members += f"\\{token}" if token in "[^" else token
        plain = [f"[{members}]"] if members else []
        return either(plain + nested) if nested else "".join(plain), token
