"""Tests the guideway command: cli_test.py PROGRAM. It needs only the standard library."""

# ruff: noqa: PT009

import json
import os
import pty
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

PROGRAM = os.path.abspath(sys.argv.pop(1))
MANUAL = Path(__file__).parents[2] / "docs" / "cli.md"
FILES = {
    "ticket.json": json.dumps(
        {
            "properties": {"summary": {"type": "string"}, "priority": {"enum": ["low", "high"]}},
            "type": "object",
            "required": ["summary", "priority"],
            "additionalProperties": False,
        }
    ),
    "tools.json": '[{"name": "look_up"}]',
    "list.gbnf": 'root ::= "[" root* "]" | [a-c]\n',
    "list.lark": 'start: "[" start* "]" | /[a-c]/\n',
    "request.json": '{"choice": ["a", "b"]}',
    "tag.json": '{"type": "structural_tag", "format": {"type": "regex", "pattern": "a+"}}',
    "reference.json": '{"$ref": "urn:ticket"}',
    "tokenizer.json": json.dumps(
        {
            "added_tokens": [
                {"id": 3, "content": "<eos>", "special": True},
                {"id": 4, "content": "<go>", "special": True},
            ],
            "decoder": {"type": "ByteLevel"},
            "model": {"type": "BPE", "vocab": {"a": 0, "b": 1, "ab": 2}},
        }
    ),
    "token.gbnf": 'root ::= <go> "ab"',
}
MODEL = "--tokenizer tokenizer.json --eos 3"


def setUpModule():
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    os.chdir(folder.name)
    for name, text in FILES.items():
        Path(name).write_text(text)


def run(command, *more, status=0, stdin=b""):
    """Returns standard error and then standard output."""
    arguments = [PROGRAM, *shlex.split(command), *more]
    result = subprocess.run(arguments, input=stdin, capture_output=True, timeout=60)
    output = (result.stderr + result.stdout).decode()
    assert status in (None, result.returncode), f"{arguments} gave {result.returncode}:\n{output}"
    return output


def run_in_terminal(*arguments, **environment):
    reader, terminal = pty.openpty()
    subprocess.run([PROGRAM, *arguments], stdout=terminal, env=environment, timeout=60)
    output = os.read(reader, 4096).decode()
    os.close(terminal)
    os.close(reader)
    return output


def rows(table):
    """The id, count, note and text of each step of a trace."""
    return re.findall(r"^ *\d+ +(\d+) +[\d.]+ +(\d+) [# ]+(\w*) +`(.*)`$", table, re.MULTILINE)


class Check(unittest.TestCase):
    def test_the_caret_counts_columns(self):
        lines = run("check --regex", r"[^!]*\.", "--text", "x\n日本e\u0301\t!", status=1).split(
            "\n"
        )
        self.assertEqual(
            lines[:3], ["text:2:6: does not match", "  日本e\u0301\\t!", " " * 9 + "^"]
        )

    def test_a_long_line_is_cut_around_the_caret(self):
        lines = run("check --regex é+ --text", "é" * 999 + "x" + "é" * 999, status=1).split("\n")
        self.assertLess(len(lines[1]), 80)
        self.assertEqual(lines[1].index("x"), lines[2].index("^"))

    def test_it_says_what_could_come(self):
        for command, expected in [
            ("--regex '[0-9]+(px)?' --text 1x", "`0`-`9`, `px` or the end"),
            ("--choice été --choice ère --text ê", "`ère` or `été`"),
            ("--schema ticket.json --text {", '`"summary"` or white space'),
            (f"--ebnf token.gbnf {MODEL} --text ab", "the token `<go>`"),
        ]:
            self.assertIn(f"\nexpected {expected}\n", run("check " + command, status=1))

    def test_a_trace_cuts_out_the_name_of_a_token_first(self):
        tokenizer = json.loads(FILES["tokenizer.json"])
        tokenizer["model"]["vocab"] = {"a": 0, "<": 1, "a<": 2}
        Path("joined.json").write_text(json.dumps(tokenizer))
        command = "trace --ebnf - --tokenizer joined.json --eos 3 --text a<go>"
        self.assertIn("<go>", run(command, stdin=b"root ::= [a<]* <go>"))

    def test_a_source_that_does_not_compile(self):
        output = run("check --ebnf -", stdin='root ::= "é"\r\n  | "é" )\r\n'.encode(), status=1)
        self.assertEqual(output.split("\n")[1:3], ['    | "é" )', " " * 10 + "^"])
        self.assertIn("at /type", run("check --schema -", stdin=b'{"type": 1}', status=1))

    def test_what_is_not_enforced_is_listed(self):
        self.assertIn("not enforced: /format", run("check --schema -", stdin=b'{"format": "hue"}'))

    def test_files_as_editors_save_them(self):
        run("check --regex-file - --text aa", stdin=b"\xef\xbb\xbfa+\r\n  \r\n")
        self.assertIn("warning", run("check --regex-file -", stdin=b"a+ \n"))
        run("check --regex-file -", stdin=b"", status=2)
        run("check --lark - --text ab", stdin=b'start: "a" \\\r  "b"\r')
        run("check --regex a+ -", stdin=b"\xef\xbb\xbfaa\r\n")
        run(r"check --regex 'a\n' -", stdin=b"a\r\n\r\n")
        run(r"check --regex '(a\n){2}' -", stdin=b"a\r\na\r\n")
        run("check --regex a+ --text", "aa\n", status=1)

    def test_quotes(self):
        run("check --substring - --text Ad", stdin=b"by Ada")
        run("check --substring - --unit word --text Ada", stdin=b"by Ada")
        run("check --substring - --unit word --text Ad", stdin=b"by Ada", status=1)

    def test_values_are_taken_as_typed(self):
        run("check --choice [1,2] --choice '' --text [1,2] --text ''")

    def test_controls_never_reach_the_terminal(self):
        output = run("check --regex a -", stdin="\x1b[2J\u202e".encode() + b"\xff\0", status=1)
        self.assertIn(r"\u{1b}[2J\u{202e}\xff\u{0}", output)
        self.assertNotIn("\x1b", run_in_terminal("sample", "--regex", r"\x1b"))

    def test_misuse(self):
        for command, message in [
            ("", "check, sample and trace"),
            ("check", "constraint"),
            ("check --json --regex a", "only one"),
            ("check --schema absent.json", "cannot read absent.json"),
            ("check --schema .", "cannot read ."),
            ("check --json --tokenizer tokenizer.json", "--eos"),
            ("sample --json -n -1", "whole number"),
            ("sample --regex a{9} --max-tokens 3", "10"),
            ("trace --json --ids 999", "outside the vocabulary"),
            ("trace --json --ids 49 --text 1", "one output"),
        ]:
            self.assertIn(message, run(command, status=2))


class Sample(unittest.TestCase):
    def test_samples_of_every_kind_match(self):
        for constraint in [
            "--schema ticket.json --key-order any",
            "--schema reference.json --document urn:ticket=ticket.json --whitespace indented",
            "--json --whitespace compact",
            "--regex '\\w+é'",
            "--ebnf list.gbnf",
            "--lark list.lark",
            "--choice a --choice b --thinking required",
            "--tools tools.json --tool-choice look_up",
            "--request request.json",
            "--structural-tag tag.json",
            "--ban e --ignore-case",
            f"--ebnf token.gbnf {MODEL}",
        ]:
            lines = run(f"sample {constraint} -n 8 --max-tokens 99 --jsonl").split("\n")[:-1]
            self.assertEqual(len(lines), 8)
            for index, line in enumerate(lines):
                self.assertLess(len(json.loads(line).encode()), 99)
                Path(f"{index}.txt").write_bytes(json.loads(line).encode())
            run(f"check {constraint}", *(f"{index}.txt" for index in range(8)))

    def test_tickets_are_valid_and_follow_the_seed(self):
        command = "sample --schema ticket.json --whitespace compact -n 20 --seed"
        output = run(command, "1")
        priorities = {json.loads(line)["priority"] for line in output.split("\n")[:-1]}
        self.assertEqual(priorities, {"low", "high"})
        self.assertEqual(run(command, "1"), output)
        self.assertNotEqual(run(command, "2"), output)


class Trace(unittest.TestCase):
    def test_a_text_is_cut_into_the_longest_tokens(self):
        steps = rows(run(f"trace --regex 'ab[ab]' {MODEL} --text abb"))
        self.assertEqual(steps, [("2", "2", "forced", "ab"), ("1", "2", "", "b")])

    def test_a_refused_token_is_the_last(self):
        output = run(f"trace --regex ab {MODEL} --ids '[0, 0, 1]'", status=1)
        self.assertEqual([note for _, _, note, _ in rows(output)], ["forced", "refused"])
        self.assertIn("expected `b`", output)

    def test_a_random_output_stops(self):
        self.assertEqual(rows(run("trace --regex .* --max-tokens 5"))[-1][3], "<eos>")

    def test_color_is_for_terminals(self):
        self.assertNotIn("\x1b", run("trace --regex a"))
        self.assertIn("\x1b[32m", run("trace --regex a --color"))
        self.assertIn("\x1b[32m", run_in_terminal("trace", "--regex", "a"))
        self.assertNotIn("\x1b", run_in_terminal("trace", "--regex", "a", NO_COLOR="1"))

    def test_the_page_keeps_text_as_text(self):
        tags, texts = set(), []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.add(tag)
        parser.handle_data = texts.append
        text = '<img src="x">&lt;!'
        parser.feed(run("trace --regex [^!]* --html --color --text", text, status=1))
        self.assertIn("table", tags)
        self.assertFalse(tags & {"img", "link", "script"})
        self.assertEqual("".join(texts).count(text), 2)  # As tokens, and above the caret.
        self.assertNotIn("\x1b", "".join(texts))


class Manual(unittest.TestCase):
    def test_its_transcripts_are_true_but_for_times(self):
        def without_times(text):
            return re.sub(r" +\d+\.\d\b", "", text)

        manual = MANUAL.read_text(encoding="utf-8")
        transcripts = re.findall(r"^\$ guideway (.*)\n((?:(?!\$|```).*\n)*)", manual, re.MULTILINE)
        self.assertGreater(len(transcripts), 2)
        for command, output in transcripts:
            self.assertEqual(without_times(run(command, status=None)), without_times(output))


if __name__ == "__main__":
    unittest.main()
