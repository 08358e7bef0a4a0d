"""Writes saved outputs as Markdown tables. A row is shown if it has every question's output."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .intervals import Scores, paired_interval
from .results import Column, Output, Question, Results
from .rows import PEERS, ROOMY, ROWS, TIGHT_ROWS
from .scoring import score

ByColumn = list[Scores]


def _table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in (head, *rows)]
    return "\n".join([f"## {title}\n", lines[0], "|---" * len(head) + "|", *lines[1:], ""])


def _gain(tasks: Sequence[Scores]) -> str:
    return "{:+.1f} [{:+.1f}, {:+.1f}]".format(*paired_interval(tasks))


class Report:
    def __init__(self, columns: Sequence[Column], results: Results) -> None:
        self._columns, self._results = columns, results
        self._questions = [question for column in columns for question in column.questions]

    def _complete(self, rows: Iterable[str]) -> list[str]:
        outputs = [self._results.of(question) for question in self._questions]
        return [row for row in rows if all(row in each for each in outputs)]

    def _percent(self, row: str, measure: Callable[[Question, Output], float]) -> ByColumn:
        return [
            np.array([100.0 * measure(each, self._results.of(each)[row]) for each in questions])
            for _, _, questions in self._columns
        ]

    def _scores(self, row: str) -> ByColumn:
        return self._percent(row, lambda asked, out: score(asked.item, out.text, out.finished))

    def _mean_gain(self, ours: ByColumn, theirs: ByColumn) -> str:
        tasks: dict[str, ByColumn] = {}
        for column, our, their in zip(self._columns, ours, theirs, strict=True):
            tasks.setdefault(column.task, []).append(our - their)
        return _gain([np.array(differences) for differences in tasks.values()])

    def _by_column(self, title: str, rows: dict[str, list[str]]) -> str:
        """Each row has a cell for each column, and then their mean. It is laid out downwards."""
        titles = [*(column.title for column in self._columns), "**Mean**"]
        return _table(title, ["", *rows], zip(titles, *rows.values(), strict=True))

    def _means(self, title: str, rows: dict[str, ByColumn]) -> str:
        def cells(columns: ByColumn) -> list[str]:
            return [*(f"{column.mean():.1f}" for column in columns), f"{np.mean(columns):.1f}"]

        return self._by_column(title, {row: cells(columns) for row, columns in rows.items()})

    def _against_xgrammar(self, scores: dict[str, ByColumn]) -> str:
        theirs = scores["xgrammar"]

        def cells(ours: ByColumn) -> list[str]:
            gains = [_gain([(our - their)[None]]) for our, their in zip(ours, theirs, strict=True)]
            return [*gains, self._mean_gain(ours, theirs)]

        rows = {row: cells(ours) for row, ours in scores.items() if row != "xgrammar"}
        return self._by_column("Points ahead of XGrammar, with paired 95% intervals", rows)

    def _against_better_peer(self, scores: dict[str, ByColumn]) -> str:
        better = max(PEERS, key=lambda peer: np.mean(scores[peer]))
        by_column = zip(*(scores[peer] for peer in PEERS), strict=True)
        best = [max(peers, key=lambda column: column.mean()) for peers in by_column]
        rows = (
            [row, self._mean_gain(ours, scores[better]), self._mean_gain(ours, best)]
            for row, ours in scores.items()
            if row not in PEERS
        )
        head = ["", f"The better on average ({better})", "The better in each column"]
        return _table("Points ahead of the better peer, on average", head, rows)

    def engines(self) -> str:
        scores = {row: self._scores(row) for row in self._complete(ROWS)}
        cut_off = {row: self._percent(row, lambda _, out: not out.finished) for row in scores}
        tables = [self._means("Fields that are right, in percent", scores)]
        if "xgrammar" in scores:
            tables.append(self._against_xgrammar(scores))
        if scores.keys() >= set(PEERS):
            tables.append(self._against_better_peer(scores))
        return "\n".join([*tables, self._means("Outputs that were cut off, in percent", cut_off)])

    def _flag_counts(self, row: str) -> list[str]:
        """Outputs that differ from the roomy one, those not flagged, and the same ones flagged."""
        outputs = [self._results.of(question) for question in self._questions]
        cases = [
            (each[row].text != each[ROOMY].text, each[row].shortened_at is not None)
            for each in outputs
        ]
        unflagged, needless = cases.count((True, False)), cases.count((False, True))
        return [
            str(count) for count in (unflagged + cases.count((True, True)), unflagged, needless)
        ]

    def tight(self) -> str:
        scores = {row: self._scores(row) for row in TIGHT_ROWS}
        without_room = {share: scores[row] for row, (share, room) in TIGHT_ROWS.items() if not room}
        rows = [[ROOMY, f"{np.mean(self._scores(ROOMY)):.1f}", "", "", "", ""]]
        for row, (fraction, leave_room) in TIGHT_ROWS.items():
            gain = self._mean_gain(scores[row], without_room[fraction]) if leave_room else ""
            rows.append([row, f"{np.mean(scores[row]):.1f}", gain, *self._flag_counts(row)])
        head = ["Budget over roomy length", "Fields right, %", "Gain from leave_room"]
        head += ["Changed", "Changed, not flagged", "Flagged, not changed"]
        return _table(f"Tight budgets, on {len(self._questions)} questions", head, rows)
