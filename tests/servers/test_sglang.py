"""From SGLang's command line to masked logits, through its own classes. No model runs."""

import argparse
import contextlib
import json
from array import array
from types import SimpleNamespace

import pytest

pytest.importorskip("sglang", minversion="1.0")

import served
import torch
from served import STOP, allowed, is_free
from sglang.srt.constrained.grammar_manager import GrammarManager
from sglang.srt.entrypoints.openai.protocol import Tool
from sglang.srt.function_call.function_call_parser import FunctionCallParser
from sglang.srt.hf_transformers.tokenizer import get_tokenizer
from sglang.srt.managers.req import Req
from sglang.srt.managers.scheduler_components.request_list import KeyedReqList, ListKind, move
from sglang.srt.parser import answer_frame
from sglang.srt.plugins import load_plugins
from sglang.srt.runtime_context import get_context, get_parallel
from sglang.srt.sampling.grammar_mask import build_grammar_mask, traverse_tree
from sglang.srt.sampling.sampling_params import SamplingParams
from sglang.srt.server_args import ServerArgs


class Server:
    """A GrammarManager. A Scheduler would load a model, so a namespace holds what it would."""

    def __init__(self, folder):
        self.tokenizer = get_tokenizer(folder)
        scheduler = SimpleNamespace(
            server_args=get_context().server_args,
            tokenizer=self.tokenizer,
            model_config=SimpleNamespace(
                vocab_size=served.WIDTH, hf_eos_token_id={STOP}, think_end_ids=None
            ),
            dp_tp_cpu_group=None,
            dp_tp_group=SimpleNamespace(world_size=1, first_rank=0, is_first_rank=True),
            pp_group=None,
        )
        self.manager = GrammarManager(scheduler)

    def encode(self, *texts):
        return [token for text in texts for token in self.tokenizer.encode(text)]

    def admit(self, reasoning=False, **params):
        prompt = array("q", self.encode("Hello"))
        request = Req("id", "Hello", prompt, SamplingParams(**params), require_reasoning=reasoning)
        if self.manager.process_req_with_grammar(request):
            request.grammar.result()
            assert self.manager.get_ready_grammar_requests() == [request]
            move([request], KeyedReqList(ListKind.WAITING))
        return request

    def takes(self, text, **params):
        return self.admit(**params).grammar.try_accept_tokens([*self.encode(text), STOP])


@pytest.fixture
def start(model_folder):
    load_plugins()
    with contextlib.ExitStack() as stack:

        def start(grammar_backend="guideway", **settings):
            context = get_context()
            stack.enter_context(
                context.override_server_args(grammar_backend=grammar_backend, **settings)
            )
            stack.enter_context(get_parallel().override(pp_rank=0, tp_rank=0))
            return Server(model_folder)

        yield start


def mask_of(grammar):
    return build_grammar_mask([grammar], vocab_size=served.WIDTH, device="cpu").vocab_mask[0]


def tree_masks(grammar, tokens, children, siblings):
    masks = grammar.allocate_vocab_mask(served.WIDTH, len(tokens), "cpu")
    traverse_tree(*map(torch.tensor, (children, siblings, tokens)), grammar, masks, served.WIDTH)
    return masks


def test_the_plugin_adds_a_choice_and_selects_nothing(start):
    parser = argparse.ArgumentParser()
    ServerArgs.add_cli_args(parser)
    assert parser.parse_args(["--model-path=x"]).grammar_backend is None
    assert parser.parse_args(["--model-path=x", "--grammar-backend=guideway"]).grammar_backend
    assert type(start("xgrammar").admit(regex="a").grammar).__name__ == "XGrammarGrammar"


@pytest.mark.parametrize(
    ("params", "is_valid"),
    [
        ({"json_schema": json.dumps(served.SCHEMA)}, served.fits_schema),
        ({"regex": served.DATE}, served.is_date),
        ({"ebnf": served.GBNF}, served.is_date),
        ({"ebnf": served.LARK}, served.is_date),
        ({"structural_tag": json.dumps(served.TAG)}, served.fits_tag),
    ],
)
def test_sampling_from_masked_logits_gives_valid_output(start, params, is_valid):
    server = start()
    torch.manual_seed(1)
    for attempt in range(3):
        grammar, output = server.admit(**params).grammar, []
        assert type(grammar).__module__.startswith("guideway")
        assert grammar.grammar_stats.is_cache_hit == (attempt > 0)
        while not grammar.is_terminated():
            logits = torch.rand(2, served.WIDTH)
            build_grammar_mask([None, grammar], vocab_size=served.WIDTH, device="cpu").apply(logits)
            assert logits[0].isfinite().all()
            assert logits[1, served.IDS :].isneginf().all()
            output.append(int(logits[1].argmax()))
            grammar.accept_token(output[-1])
        assert is_valid(server.tokenizer.decode(output[:-1]))


def test_any_json_and_the_white_space_switches(start):
    assert start().takes("[1,\n   2]", json_schema="$$ANY$$")
    bounded = start(constrained_json_max_whitespace_cnt=2)
    assert bounded.takes("[1,  2]", json_schema="$$ANY$$")
    assert not bounded.takes("[1,   2]", json_schema="$$ANY$$")
    fixed = start(constrained_json_disable_any_whitespace=True)
    assert fixed.takes("[1, 2]", json_schema="$$ANY$$")
    assert not fixed.takes("[1,2]", json_schema="$$ANY$$")
    with pytest.raises(ValueError, match="whitespace-pattern"):
        start(constrained_json_whitespace_pattern=" *")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"json_schema": '{"properties":{"a":{"type":"prose"}}}'}, "/properties/a/type"),
        ({"regex": "a("}, "column"),
        ({"ebnf": "root ::= absent"}, "absent"),
        ({"structural_tag": "{"}, "column"),
        ({"structural_tag": '{"format":{"type":"other"}}'}, "/format/type"),
    ],
)
def test_a_bad_request_is_aborted_with_the_reason(start, params, message):
    server = start()
    for _ in ("compiled", "cached"):
        reason = server.admit(**params).to_finish
        assert reason.status_code == 400
        assert message in reason.message


def test_a_compile_past_a_limit_runs_as_on_any_rank_and_then_fails(start):
    server = start(json_model_override_args='{"guideway": {"source_bytes": 9}}')
    for _ in ("compiled", "cached"):
        request = server.admit(regex="a" * 10)
        assert request.to_finish is None
        assert allowed(mask_of(request.grammar)) == [STOP]
        request.grammar.accept_token(*server.encode("a"))  # Another rank chose it.
        assert "source_bytes" in request.grammar.cursor.failure


def test_a_refused_token_raises_and_changes_nothing(start):
    server = start()
    a, b = server.encode("a", "b")
    grammar = server.admit(regex="ab").grammar
    for bad in [b, STOP, served.IDS, served.WIDTH, -1]:
        with pytest.raises(ValueError, match="not allowed"):
            grammar.accept_token(bad)
    assert not grammar.try_accept_tokens([a, a])
    assert grammar.current_token is None
    assert grammar.try_accept_tokens([a, b, STOP])
    assert grammar.current_token == STOP


@pytest.mark.parametrize("parser", [None, "deepseek-r1"])
def test_a_request_s_stop_tokens_are_its_own(start, parser):
    server = start(reasoning_parser=parser)
    a, dot = server.encode("a", ".")
    for stops in ([dot], [], [dot]):
        grammar = server.admit(regex="[a.]", stop_token_ids=stops).grammar
        assert (dot in allowed(mask_of(grammar))) == (not stops)
        grammar.accept_token(a)
        assert allowed(mask_of(grammar)) == [STOP, *stops]


def test_a_request_s_stop_token_is_not_free_text(start):
    server = start()
    tag = json.dumps({"format": {"begin": "(", "content": {"type": "any_text"}, "end": ")"}})
    tokens = server.encode("(", "<|im_start|>")
    for stops in ([], tokens[1:], []):
        grammar = server.admit(structural_tag=tag, stop_token_ids=stops).grammar
        assert grammar.try_accept_tokens(tokens) == (not stops)


def test_a_draft_tree_is_walked_across_the_stop_token(start):
    server = start()
    a, b, c, x = server.encode("a", "b", "c", "x")
    grammar = server.admit(regex="ab?|cb").grammar
    before = mask_of(grammar)
    # The root has a, x and c; a has the stop token and b.
    masks = tree_masks(
        grammar, [0, a, x, c, STOP, b], [1, 4, -1, -1, -1, -1], [-1, 2, 3, -1, 5, -1]
    )
    assert [allowed(masks[i]) for i in (0, 1, 3, 5)] == [allowed(before), [STOP, b], [b], [STOP]]
    assert is_free(masks[[2, 4]])
    assert torch.equal(mask_of(grammar), before)


def test_the_grammar_starts_where_thinking_ends_in_a_draft(start):
    server = start(reasoning_parser="deepseek-r1")
    grammar = server.admit(reasoning=True, regex="7").grammar
    grammar.accept_token(*server.encode("Well"))
    tokens = [0, *server.encode("</think>", "7"), STOP]
    masks = tree_masks(grammar, tokens, [1, 2, 3, -1], [-1] * 4)
    assert is_free(masks[0])
    assert [allowed(row) for row in masks[1:3]] == [[tokens[2]], [STOP]]
    assert is_free(mask_of(grammar))
    for token in tokens[1:]:
        grammar.accept_token(token)
    assert grammar.is_terminated()


@pytest.mark.parametrize("params", [{}, {"regex": "7"}])
def test_a_thinking_budget(start, params):
    server = start(reasoning_parser="qwen3", enable_strict_thinking=True)
    grammar = server.admit(reasoning=True, custom_params={"thinking_budget": 2}, **params).grammar
    for token in server.encode("<think>", "so"):
        assert token in allowed(mask_of(grammar))
        grammar.accept_token(token)
    assert allowed(mask_of(grammar)) == server.encode("</think>")


def test_the_tag_that_sglang_writes_for_a_required_tool(start):
    server = start()
    parser = FunctionCallParser([Tool(function=served.TOOL)], "qwen")
    kind, tag = parser.get_structure_constraint("required")
    params = {kind: json.dumps(tag.model_dump(by_alias=True))}
    call = '<tool_call>\n{"name":"file", "arguments":{"urgent": %s, "note": ""}}\n</tool_call>'
    assert server.takes(call % "true", **params)
    assert not server.takes(call % "1", **params)
    assert not server.takes("No call.", **params)


def test_a_tag_without_a_schema_takes_any_json(start):
    server = start()
    legacy = {"structures": [{"begin": "<f>", "schema": None, "end": "</f>"}], "triggers": ["<f>"]}
    current = {"format": {"begin": "<f>", "content": {"type": "json_schema"}, "end": "</f>"}}
    for tag in (legacy, current):
        assert server.takes("<f>[1]</f>", structural_tag=json.dumps(tag))
        assert not server.takes("<f>[1</f>", structural_tag=json.dumps(tag))


def test_an_answer_frame():
    import tiktoken

    from guideway._serving.settings import Settings
    from guideway.sglang._backend import GrammarBackend

    ids = answer_frame.INKLING_SPECIAL_TOKEN_IDS
    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding("bytes", pat_str=".", mergeable_ranks=ranks, special_tokens=ids)
    stop = ids[answer_frame.CONTENT_MODEL_END_SAMPLING]
    tokenizer = SimpleNamespace(tokenizer=encoding, eos_token_id=stop)
    backend = GrammarBackend(Settings.read({}), tokenizer, encoding.n_vocab)
    frame = answer_frame.InklingAnswerFrame()
    backend.reserve_framing_tokens(frame.framing_token_ids())
    opening = [ids[answer_frame.MESSAGE_MODEL], ids[answer_frame.CONTENT_TEXT]]
    for inner in [
        backend.dispatch_json('{"const":7}'),
        backend.dispatch_regex("7"),
        backend.dispatch_ebnf('root ::= "7"'),
        backend.dispatch_ebnf('start: "7"'),
    ]:
        grammar = backend.compile_framed_grammar(
            inner,
            lambda part: frame.structural_tag(part, in_answer_block=False, max_think_tokens=9),
        )
        assert not grammar.try_accept_tokens([*opening, ord("8")])
        assert grammar.try_accept_tokens([*opening, ord("7"), ids[answer_frame.END_MESSAGE], stop])
