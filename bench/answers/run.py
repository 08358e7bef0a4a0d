"""Puts questions to one model, and saves each one's outputs as soon as it has them."""

from collections.abc import Mapping, Sequence
from functools import partial

import torch
from transformers import AutoTokenizer

from .decoding import Decoder, Job, Steps, Tree, run_jobs
from .engines import Engines
from .model import Llama
from .results import Output, Question, Results
from .rows import ROOMY, ROWS, TIGHT_ROWS

BATCH_SIZE = 48


class _Jobs:
    def __init__(self, model_name: str, results: Results) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(model_name)
        self._engines, self._results = Engines(self._tokenizer), results

    def make(self, question: Question, rows: Sequence[str]) -> Job:
        prompt = self._tokenizer.apply_chat_template(
            question.messages, add_generation_prompt=True, return_dict=False
        )
        run = self._run_tight if ROOMY in rows else partial(self._run_rows, rows)
        return Job(prompt, question.item.max_tokens, partial(run, question))

    def _run_rows(self, rows: Sequence[str], question: Question, tree: Tree) -> Steps:
        decoders = {row: ROWS[row](self._engines, question.item) for row in rows}
        yield from tree.decode(list(decoders.values()))
        self._save(question, decoders)

    def _run_tight(self, question: Question, tree: Tree) -> Steps:
        item = question.item
        roomy = self._engines.plain(item)
        yield from tree.decode_first(roomy)
        decoders = {}
        for row, (fraction, leave_room) in TIGHT_ROWS.items():
            budget = min(round(fraction * len(roomy.tokens)), item.max_tokens)
            decoders[row] = self._engines.budgeted(item, budget, leave_room=leave_room)
        yield from tree.decode(list(decoders.values()))
        self._save(question, {ROOMY: roomy, **decoders})

    def _save(self, question: Question, decoders: Mapping[str, Decoder]) -> None:
        def output(decoder: Decoder) -> Output:
            text = self._tokenizer.decode(decoder.tokens)
            return Output(text, len(decoder.tokens), decoder.is_finished(), decoder.shortened_at())

        self._results.add(question, {row: output(each) for row, each in decoders.items()})


def ask(work: Sequence[tuple[Question, Sequence[str]]], results: Results, threads: int) -> None:
    """Runs the given rows of each question. All the questions are for the same model and dtype."""
    torch.set_num_threads(threads)
    first = work[0][0]
    name = f"HuggingFaceTB/SmolLM2-{first.model}-Instruct"
    jobs = _Jobs(name, results)
    with torch.inference_mode():
        run_jobs(Llama(name, first.dtype), [jobs.make(*each) for each in work], BATCH_SIZE)
