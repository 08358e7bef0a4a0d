"""Every mask of many tiny constraints, against the list of their outputs. See oracle/."""

import itertools
import re
from collections import Counter

import pytest
from oracle.language import Ban
from oracle.runner import describe, reports

CASES_IN_A_BATCH = 425


@pytest.mark.parametrize("batch", range(4))
def test_masks_follow_from_the_listed_outputs(batch):
    checked = list(reports(range(batch * CASES_IN_A_BATCH, (batch + 1) * CASES_IN_A_BATCH)))
    faults = [describe(report) for report in checked if report.faults]
    assert not faults, "\n".join(faults)
    counts = sum((report.counts for report in checked), Counter())
    assert counts["walks in full"] > 4 * CASES_IN_A_BATCH


def test_a_search_of_the_real_output_gets_past_a_byte_that_the_vocabulary_lacks():
    assert not [
        describe(report) for report in reports(range(561492393, 561492394)) if report.faults
    ]


@pytest.mark.parametrize("whole_words", [False, True])
@pytest.mark.parametrize("ignore_case", [False, True])
@pytest.mark.parametrize("word", ["a", "aa", "aé", "a a", " a", "a ", " "])
def test_the_oracle_finds_words_as_a_regex_does(word, ignore_case, whole_words):
    ban = Ban((word,), ignore_case, whole_words)
    pattern = re.sub(r"^\b|\b$", r"\\b", word) if whole_words else word
    for text in map("".join, itertools.product(["", *"aAéÉ "], repeat=4)):
        state = ban.read(Ban.START, text)
        is_clean = state is not None and ban.may_end(state)
        assert is_clean != bool(re.search(pattern, text, re.I if ignore_case else 0)), text
