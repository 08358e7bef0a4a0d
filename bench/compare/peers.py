"""Each peer behind its quickest calls, private ones included. A worker imports only its own."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import dialects
from .cases import Case, Tokens, TokenTable
from .engine import Action, Cursor, Engine, Guideway, Masks, Unsupported


class _ByteTokenizer:
    """What llguidance wants of a tokenizer that is given as token bytes."""

    bos_token_id = None

    def __init__(self, table: TokenTable) -> None:
        self.tokens = table.tokens
        self.eos_token_id = table.eos
        self.special_token_ids = table.control

    def __call__(self, text: bytes) -> Tokens:
        return []


class LLGuidance(Engine):
    LIMITS = (
        "max_items_in_row",
        "initial_lexer_fuel",
        "step_lexer_fuel",
        "step_max_items",
        "max_lexer_states",
        "max_grammar_size",
    )

    def __init__(self, table: TokenTable) -> None:
        super().__init__(table)
        self.lib = import_module("llguidance")
        # It tokenizes forced text at each step, which from the file needs no call into Python.
        self.tokenizer = self.lib.LLTokenizer(
            table.file.read_text("utf-8"), n_vocab=len(table.tokens), eos_token=table.eos
        )
        # Its default limits refuse some of the large inputs.
        self.limits = self.lib.LLParserLimits(**dict.fromkeys(self.LIMITS, 10**9))
        self.target = (self.mask.ctypes.data, self.mask.nbytes)

    def vocabulary_builder(self) -> Action:
        return partial(self.lib.LLTokenizer, self.lib.TokenizerWrapper(_ByteTokenizer(self.table)))

    def _grammar(self, case: Case) -> str:
        if case.kind == "json_schema":
            return '{"grammars":[{"json_schema":' + case.source + "}]}"
        if case.kind == "tools":
            return dialects.tools_as_lark_of_tokens(case.source)
        return dialects.as_lark(case)

    def _compile(self, grammar: str) -> Any:
        matcher = self.lib.LLMatcher(self.tokenizer, grammar, log_level=0, limits=self.limits)
        if matcher.is_error():
            raise ValueError(matcher.get_error())
        return matcher

    def compiler_of(self, case: Case) -> Action:
        return partial(self._compile, self._grammar(case))

    def _cursor(self, matcher: Any) -> Cursor:
        fill = partial(matcher.unsafe_compute_mask_ptr, *self.target)
        return Cursor(matcher, fill, matcher.consume_token, matcher.is_accepting)

    def start(self, compiled: Any, budget: int | None = None) -> Cursor:
        compiled.reset()  # Unlike a copy, this keeps the lexer states of earlier sequences.
        return self._cursor(compiled)

    def start_another(self, compiled: Any) -> Cursor:
        return self.start(compiled.deep_copy())

    def batch_filler(self, matchers: Sequence[Any], masks: Masks, threads: int) -> Action:
        rows = [(matcher, row) for row, matcher in enumerate(matchers)]
        fill = self.lib.LLExecutor(threads).unsafe_compute_mask_ptr
        return partial(fill, rows, masks.ctypes.data, masks[0].nbytes, len(masks))


class XGrammar(Engine):
    def __init__(self, table: TokenTable, lazy: bool) -> None:
        super().__init__(table)
        self.lib = import_module("xgrammar")
        self.lazy = lazy
        self.compiler = self.vocabulary_builder()()
        # Any other kind of array is converted at each call.
        self.target = import_module("tvm_ffi").from_dlpack(self.mask)

    def vocabulary_builder(self) -> Action:
        texts = self.table.texts()
        tokens = [texts.get(i, b"") for i in range(len(self.table.tokens))]
        return lambda: self.lib.GrammarCompiler(
            self.lib.TokenizerInfo(tokens, stop_token_ids=[self.table.eos]),
            max_threads=1,
            enable_dynamic_compilation=self.lazy,
        )

    def forget(self) -> None:
        self.compiler.clear_cache()

    def compiler_of(self, case: Case) -> Action:
        compiler, source = self.compiler, case.source
        if case.kind == "json_schema":
            # Strict mode would forbid keys that the schema allows.
            options = {"strict_mode": False, "any_order": case.any_order}
            return partial(compiler.compile_json_schema, source, **options)
        if case.kind == "tools":
            tag = dialects.tools_as_structural_tag(source)
            return partial(compiler.compile_structural_tag, tag)
        if case.kind == "gbnf":
            return partial(compiler.compile_grammar, dialects.one_rule_a_line(source))
        return partial(getattr(compiler, f"compile_{case.kind}"), source)

    def start(self, compiled: Any, budget: int | None = None) -> Cursor:
        handle = compiled._handle
        matcher = self.lib.base._core.GrammarMatcher(handle, None, False, -1, None)
        fill = partial(matcher.fill_next_token_bitmask, self.target, 0, False)
        accept = matcher.accept_token
        return Cursor(matcher, fill, lambda token: accept(token, False), matcher.is_completed)

    def mask_applier(self, logits: NDArray[np.float32]) -> Action:
        def row(array: NDArray[Any]) -> tuple[Any, ...]:
            return array.ctypes.data, (1, array.size), (array.size, 1)

        apply = self.lib.base._core.kernels.apply_token_bitmask_inplace_cpu
        return partial(apply, *row(logits), *row(self.mask), logits.size, None, "float32")


class GLRMask(Engine):
    def __init__(self, table: TokenTable, mode: str) -> None:
        super().__init__(table)
        self.lib = lib = import_module("glrmask")
        self.mode = mode
        self.strategy = {
            "auto": lib.MaskStrategy.AUTO,
            "static": lib.MaskStrategy.PARSER_DWA,
            "balanced": lib.TokenTrie(
                parser_backend=lib.ParserBackend.TEMPLATE_DFA, merge_equivalent_tokens=True
            ),
            "dynamic": lib.MaskStrategy.TOKEN_TRIE,
        }[mode]
        self.vocabulary = self.vocabulary_builder()()

    def vocabulary_builder(self) -> Action:
        texts = self.table.texts()
        internal = self.lib._internal

        def build() -> Any:
            vocabulary = self.lib.Vocab.from_id_to_bytes(texts)
            # Otherwise the first compile would pay for these tables.
            if self.mode == "dynamic":
                internal.prepare_vocab_for_dynamic_compile(vocabulary)
            else:
                internal.prepare_vocab_for_compile(vocabulary)
            return vocabulary

        return build

    def compiler_of(self, case: Case) -> Action:
        grammar = self.lib.Grammar
        if case.kind == "json_schema":
            read = partial(grammar.from_json_schema, case.source)
        elif case.kind == "tools":
            read = partial(grammar.from_lark, dialects.tools_as_lark_of_text(case.source))
        else:
            read = partial(grammar.from_lark, dialects.as_lark(case))
        return lambda: read().compile(self.vocabulary, mask_strategy=self.strategy)

    def start(self, compiled: Any, budget: int | None = None) -> Cursor:
        state = compiled.start()
        fill = partial(state.fill_mask, self.mask)
        return Cursor(state, fill, state.commit_token, state.is_accepting)


class OutlinesCore(Engine):
    def __init__(self, table: TokenTable) -> None:
        super().__init__(table)
        self.lib = import_module("outlines_core")
        self.regex_of = import_module("outlines_core.json_schema").build_regex_from_schema
        self.vocabulary = self.vocabulary_builder()()
        self.target = (self.mask.ctypes.data, self.mask.size, self.mask.itemsize)

    def vocabulary_builder(self) -> Action:
        ids: dict[bytes, Tokens] = {}
        for token, text in self.table.texts().items():
            ids.setdefault(text, []).append(token)
        return partial(self.lib.Vocabulary, self.table.eos, ids)

    def compiler_of(self, case: Case) -> Action:
        if case.kind == "regex":
            return partial(self.lib.Index, case.source, self.vocabulary)
        if case.kind == "json_schema":
            return lambda: self.lib.Index(self.regex_of(case.source), self.vocabulary)
        raise Unsupported

    def start(self, compiled: Any, budget: int | None = None) -> Cursor:
        guide = self.lib.Guide(compiled)

        def accept(token: int) -> bool:
            try:
                guide.advance(token, False)
            except ValueError:
                return False
            return True

        fill = partial(guide.write_mask_into, *self.target)
        return Cursor(guide, fill, accept, guide.is_finished)


GLRMASK_MODES = ("static", "balanced", "dynamic", "auto")
ENGINES: dict[str, Callable[[TokenTable], Engine]] = {
    "guideway": Guideway,
    "guideway-plain": partial(Guideway, plain=True),
    "llguidance": LLGuidance,
    "xgrammar-eager": partial(XGrammar, lazy=False),
    "xgrammar-lazy": partial(XGrammar, lazy=True),
    **{f"glrmask-{mode}": partial(GLRMask, mode=mode) for mode in GLRMASK_MODES},
    "outlines-core": OutlinesCore,
}
