"""Lark grammars in which a lexer matters, for test_lark_peers.py."""

from pathlib import Path

BENCH = Path(__file__).parents[2] / "bench" / "grammars"
SPACES = "\n%ignore / +/\n"

# Lark and llguidance both read these.
SHARED = {
    "select": r"""start: "GET" NAME ("," NAME)* "FROM" NAME ("TOP" /[0-9]+/)?
NAME: /[A-Za-z][a-z0-9A-Z]*/"""
    + SPACES,
    "two names": "start: NAME NAME NAME?\nNAME: /[a-c]+/" + SPACES,
    "keywords": r"""start: statement+
statement: "if" NAME statement ("else" statement)? | "do" NAME ";" | NAME "=" NAME ";"
NAME: /[a-z]+/"""
    + SPACES,
    "line comments": r"""start: (WORD ";")+
WORD: /[a-c]+/
%ignore /#[^\n]*/
%ignore /[ \n]+/""",
    "minus and comments": r"""start: term ("-" term)*
term: "-" term | /[0-9]+/
%import common (SQL_COMMENT, WS)
%ignore SQL_COMMENT
%ignore WS""",
    "block comments": r"""start: value (("/" | "*") value)*
value: "*"* /[a-b]/
%import common.C_COMMENT
%ignore C_COMMENT"""
    + SPACES,
    "increments": r"""start: sum
sum: sum ("+" | "-") unary | unary
unary: ("+" | "++" | "-") unary | atom "++"?
atom: /[a-b]+/ | "(" sum ")" """
    + SPACES,
    "numbers": r"""start: NUMBER (("." | "e" | "..") NUMBER)*
NUMBER: /[0-9]+(\.[0-9]+)?(e[0-9]+)?/"""
    + SPACES,
    "number run": "start: SIGNED_NUMBER+\n%import common.SIGNED_NUMBER" + SPACES,
    "json": r"""start: value
value: "[" [value ("," value)*] "]" | "{" [pair ("," pair)*] "}" | STRING | NUMBER | "null"
pair: STRING ":" value
%import common.ESCAPED_STRING -> STRING
%import common (NUMBER, WS)
%ignore WS""",
    "lisp": r"""start: form+
form: ATOM | "(" form* ")" | "'" form
ATOM: /[a-c0-9+*]+/"""
    + SPACES,
    "generics": r"""start: type NAME "=" NAME ((">" | ">>" | ">=") NAME)?
type: NAME ("<" type ("," type)* ">")?
NAME: /[a-c]+/"""
    + SPACES,
    "lines": r"""start: (row NL)+
row: CELL ("," CELL)*
CELL: /[^,\n]+/
NL: /\n+/""",
    "patch": r"""start: "@b\n" row+ "@e"
row: ("+" | "-") /.+/ "\n" """,
    "quotes doubled": r"""start: TEXT (","? TEXT)*
TEXT: /'([^']|'')*'/"""
    + SPACES,
    "prefixed strings": r"""start: (NAME | STRING)+
NAME: /[a-f]+/
STRING: /f?"[a-f ]*"/"""
    + SPACES,
    "counts": r"""start: HEX~2..3 "x" DIGITS+
HEX: /[0-9a-f]{2}/
DIGITS: /[0-9]{1,3}/"""
    + SPACES,
    "counted words": 'start: WORD~2..4 "."\nWORD: /[a-b]+/' + SPACES,
    "any case": 'start: "not"i? NAME ("and"i "not"i? NAME)*\nNAME: /[a-dNnOoTt]+/' + SPACES,
    "scripts": r"""start: /\w+/ (/\s+/ /\d+/ | "=" /\W/)*""",
    "common starts": r"""start: test ("," test)*
test: NAME "not" "in" NAME | NAME "not" NAME | NAME
NAME: /[inot]+/"""
    + SPACES,
    "right recursion": r"""start: list
list: NAME "to" list | NAME | "(" list ")" list?
NAME: /[aot]+/"""
    + SPACES,
    "words": 'start: ("a" | "ab" | "abc" | "b" | "ca")+ "."',
    "indents": r"""start: block (NL0 block)*
block: NAME (":" (NL1 NAME)+)?
NL0: /\n+/
NL1: /\n+ {2}/
NAME: /[a-b]+/"""
    + SPACES,
    "lazy strings": r"""start: STRING ("+" STRING)*
STRING: /"[^+]*?"/ /[a-b]*/""",
    **{name: (BENCH / f"{name}.lark").read_text() for name in ("c", "python", "sql")},
}

ANY_TEXT = "\nTEXT: /(.|\\n)*/\n"

# Only llguidance reads these. No reading depends on backtracking, so it must agree on every text.
EXTENDED = {
    "calls": r"""start: (one | two)* TEXT
head[lazy]: TEXT "<f"
one: head "=a>" /[0-9]+/ ">"
two: head "=b>" %json {"type": "boolean"} ">" """
    + ANY_TEXT,
    "two triggers": r"""start: (one | two)* tail
tail: TEXT
first[suffix="ab"]: TEXT
second[suffix="b!"]: TEXT
one: first "1"
two: second "2" """
    + ANY_TEXT,
    "a few calls": 'start: call{0,2} TEXT\nhead[lazy]: TEXT "<f"\ncall: head "1"' + ANY_TEXT,
    "calls after an opening": r"""start: prose | calls
prose: "!" TEXT
calls: "!" (head "1")+ TEXT
head[lazy]: TEXT "<f" """
    + ANY_TEXT,
    "calls on one branch": r"""start: ("a" call* | "b") TEXT
head[lazy]: TEXT "<f"
call: head "1" """
    + ANY_TEXT,
    "lazy regex": "start: a /[0-9]/ a\na[suffix=/b+;|!/]: /[a-c]*/",
    "class operations": r"start: /[\w&&[^_0-9]]+/ /[[0-3][7-9]--[18]]/ /[a-f~~d-k]*/",
    "and not": 'start: NAME ("," NAME)*\nNAME: /[a-c]+/ & ~/(?s:.*)ab(?s:.*)/',
    "chunks": 'start: "<" %regex {"substring_chunks": ["ab", "c", "", "ab", "ca"]} ">"',
    "quoted words": 'start: "<" %regex {"substring_words": "ab c,.  é_1 b"} ">"',
    "nested": r"""start: "[" inner "]" NAME
NAME: /[a-b]+/
inner: %lark {
  start: NAME ("." | " " NAME)
  NAME: /[0-9]+/
}""",
    "selection": r"""start: pick::0
pick::_: "." %if bit_count_ge(_, 2)
  | "a" pick::set_bit(0) %if bit_clear(0)
  | "ab" pick::set_bit(1) %if bit_clear(1)
  | "c" pick::incr([2:4]) %if lt([2:4], 2)""",
    "permutation": 'start: "(" all::0x0 ")"\nall::_: "" %if is_ones([0:9])\n'
    + "".join(f'  | "{i}" all::set_bit({i}) %if bit_clear({i})\n' for i in range(9)),
}
