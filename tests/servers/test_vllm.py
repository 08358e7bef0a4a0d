"""From vLLM's command line to its masks, through its own classes. No model runs."""

import json
import random
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("vllm")

import served
from served import STOP, allowed
from vllm import AsyncEngineArgs, SamplingParams
from vllm.config import (
    StructuredOutputsConfig,
)
from vllm.exceptions import VLLMValidationError
from vllm.platforms import current_platform
from vllm.sampling_params import StructuredOutputsParams
from vllm.utils.argparse_utils import FlexibleArgumentParser
from vllm.v1.engine import EngineCoreRequest
from vllm.v1.engine.input_processor import InputProcessor
from vllm.v1.request import Request
from vllm.v1.serial_utils import MsgpackDecoder, MsgpackEncoder
from vllm.v1.structured_output import StructuredOutputManager

OURS = "--structured-outputs-config.backend=guideway"
DRAFTS = '--speculative-config={"method":"ngram","num_speculative_tokens":4}'

# Without a GPU, vLLM cannot infer a device, and builds no config until it is given one.
current_platform.device_type = current_platform.device_type or "cpu"


class Engine:
    """Makes the calls that the front end and the scheduler make."""

    def __init__(self, folder, *flags):
        parser = AsyncEngineArgs.add_cli_args(FlexibleArgumentParser())  # This loads the plugins.
        arguments = parser.parse_args(["--model", folder, "--max-model-len=256", *flags])
        self.config = AsyncEngineArgs.from_cli_args(arguments).create_engine_config()
        self.front_end = InputProcessor(self.config)
        self.manager = StructuredOutputManager(self.config)

    def encode(self, *texts):
        return [token for text in texts for token in self.manager.tokenizer.encode(text)]

    def admit(self, stop_token_ids=None, budget=None, **constraint):
        params = SamplingParams(
            structured_outputs=StructuredOutputsParams(**constraint),
            stop_token_ids=stop_token_ids,
            max_tokens=budget,
            extra_args={"guideway_finish_in_time": budget is not None},
        )
        prompt = {"type": "token", "prompt_token_ids": np.array(self.encode("Hello"), np.int32)}
        sent = self.front_end.process_inputs("id", prompt, params, ("generate",))
        received = MsgpackDecoder(EngineCoreRequest).decode(MsgpackEncoder().encode(sent))
        request = Request.from_engine_core_request(received, None)
        self.manager.grammar_init(request)
        request.structured_output_request._grammar.result()
        return request

    def masks(self, request, draft=()):
        return self.manager.grammar_bitmask({"id": request}, ["id"], {"id": list(draft)}).copy()

    def accept(self, request, tokens):
        request.append_output_token_ids(tokens)
        return self.manager.accept_tokens(request, tokens)


@pytest.fixture(scope="module")
def engine(model_folder):
    return Engine(model_folder, OURS, DRAFTS)


def grammar_of(request):
    return request.structured_output_request.grammar


def test_the_default_backend_is_left_alone(model_folder):
    request = Engine(model_folder).admit(regex="a")
    assert type(grammar_of(request)).__name__ == "XgrammarGrammar"


def test_other_backends_keep_their_checks(engine):
    with pytest.raises(ValueError, match="disable_any_whitespace"):
        StructuredOutputsConfig(backend="outlines", disable_any_whitespace=True)
    with pytest.raises(ValueError, match="guideway"):
        StructuredOutputsConfig(backend="misspelled")


@pytest.mark.parametrize(
    ("constraint", "is_valid"),
    [
        ({"json": served.SCHEMA}, served.fits_schema),
        ({"json": json.dumps(served.SCHEMA)}, served.fits_schema),
        ({"regex": served.DATE}, served.is_date),
        ({"grammar": served.GBNF}, served.is_date),
        ({"grammar": served.LARK}, served.is_date),
        ({"choice": ["yes", "不"]}, ["yes", "不"].__contains__),
        ({"structural_tag": json.dumps(served.TAG)}, served.fits_tag),
    ],
)
def test_sampling_from_the_masks_gives_valid_output(engine, constraint, is_valid):
    for seed in range(3):
        pick = random.Random(seed).choice
        request = engine.admit(**constraint)
        assert type(grammar_of(request)).__module__.startswith("guideway")
        while not grammar_of(request).is_terminated():
            tokens = allowed(engine.masks(request)[0])
            assert max(tokens) < served.IDS
            assert engine.accept(request, [pick(tokens)])
        assert is_valid(engine.manager.tokenizer.decode(request.output_token_ids[:-1]))


def test_json_mode_wants_an_object(engine):
    assert not engine.accept(engine.admit(json_object=True), engine.encode("[]"))
    assert engine.accept(engine.admit(json_object=True), [*engine.encode('{"a": [1]}'), STOP])


def test_the_json_switches(engine, model_folder):
    prefix = "--structured-outputs-config"
    switches = (
        f"{prefix}.disable_any_whitespace=true",
        f"{prefix}.disable_additional_properties=true",
    )
    strict = Engine(model_folder, OURS, *switches)
    schema = {"properties": {"a": {"type": "integer"}}}
    for text, fits in [('{"a": 1}', True), ('{"a":1}', False), ('{"a": 1, "b": 2}', False)]:
        assert engine.accept(engine.admit(json=schema), engine.encode(text)) == ("b" not in text)
        assert strict.accept(strict.admit(json=schema), strict.encode(text)) == fits


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ({"json": {"properties": {"a": {"type": "prose"}}}}, "/properties/a/type"),
        ({"json": "{"}, "column"),
        ({"json": ""}, "Invalid"),
        ({"json_object": False}, "Invalid"),
        ({"regex": "a("}, "column"),
        ({"choice": []}, "Invalid"),
        ({"grammar": "root ::= absent"}, "absent"),
        ({"structural_tag": '{"format":{"type":"other"}}'}, "/format/type"),
    ],
)
def test_the_front_end_refuses_a_bad_request(engine, constraint, message):
    with pytest.raises(VLLMValidationError, match=message):
        engine.admit(**constraint)


def test_a_request_s_stop_tokens_wait_for_the_end(engine):
    [dot] = engine.encode(".")
    request = engine.admit(regex="[a.]{2}", stop_token_ids=[dot, 0])
    assert not {0, STOP, dot} & set(allowed(engine.masks(request)[0]))
    assert engine.accept(request, engine.encode("a", "a"))
    assert allowed(engine.masks(request)[0]) == [0, STOP, dot]
    assert engine.accept(request, [dot])
    assert grammar_of(request).is_terminated()


def test_a_draft_that_crosses_the_stop_token_is_rolled_back(engine):
    a, b = engine.encode("a", "b")
    request = engine.admit(choice=["ab"])
    start = engine.masks(request)[0]
    rows = engine.masks(request, [a, b, STOP, a])
    assert [allowed(row) for row in rows] == [allowed(start), [b], [STOP], [STOP], [STOP]]
    assert not grammar_of(request).is_terminated()
    assert (engine.masks(request)[0] == start).all()
    assert engine.accept(request, [a, b, STOP, a])
    assert grammar_of(request).is_terminated()


def test_invalid_and_padded_drafts(engine):
    a, b = engine.encode("a", "b")
    request = engine.admit(choice=["ab"])
    assert grammar_of(request).validate_tokens([a, served.WIDTH, b]) == [a]
    for bad in [a, STOP, served.IDS, -1]:
        assert grammar_of(request).validate_tokens([a, bad, b]) == [a]
        assert allowed(engine.masks(request, [a, bad, b])[1]) == [b]
    # The scheduler keeps the first invalid token, for the sampler to reject.
    assert engine.manager.trim_spec_tokens(request, [a, a, b, -1]) == [a, a]
    assert not engine.accept(request, [a, a])
    assert "not allowed" in engine.manager.failures["id"]


def test_the_grammar_starts_where_thinking_ends_in_a_draft(model_folder):
    engine = Engine(model_folder, OURS, DRAFTS, "--reasoning-parser=deepseek_r1")
    request = engine.admit(choice=["ab"])
    assert engine.accept(request, engine.encode("<think>", "Well"))
    draft = engine.encode("so", "</think>", "a", "b")
    rows = engine.masks(request, draft)
    assert min(len(allowed(row)) for row in rows[:2]) > served.IDS - 5
    assert allowed(rows[2]) == sorted(engine.encode("a", "ab"))
    assert [allowed(row) for row in rows[3:]] == [draft[3:], [STOP]]
    assert engine.accept(request, draft[:3])
    assert allowed(engine.masks(request)[0]) == draft[3:]


def test_a_budget_counts_the_thinking_in_a_draft(model_folder):
    engine = Engine(model_folder, OURS, DRAFTS, "--reasoning-parser=deepseek_r1")
    one, end = engine.encode("1", "</think>")
    request = engine.admit(regex="1+", budget=5)
    assert engine.accept(request, engine.encode("<think>"))
    rows = engine.masks(request, [one, end, one, one])
    assert [allowed(row) for row in rows[2:4]] == [[one], [STOP]]
    # The model ends its thinking sooner than the draft did.
    assert engine.accept(request, [end])
    assert [allowed(row) for row in engine.masks(request, [one, one])[1:3]] == [[STOP, one], [STOP]]


@pytest.mark.parametrize("parser", ["qwen3", "deepseek_r1"])
def test_masks_are_those_of_vllm_s_own_manager(model_folder, parser):
    """On a constraint that XGrammar reads alike, with reasoning that ends in either way."""
    flags = (DRAFTS, f"--reasoning-parser={parser}")
    engines = Engine(model_folder, OURS, *flags), Engine(model_folder, *flags)
    tokens = engines[0].encode("<tool_call>", "</think>", "1", "2", "so")
    pick = random.Random(1)
    for regex in ["[12]{99}", "<tool_call>[12]{99}"] * 10:
        requests = [engine.admit(regex=regex) for engine in engines]
        for _ in range(4):
            draft = pick.choices(tokens, k=4)
            ours, theirs = (e.masks(r, draft) for e, r in zip(engines, requests, strict=True))
            valid = next((i for i, t in enumerate(draft) if t not in allowed(theirs[i])), 4)
            for row in range(valid + 1):
                assert set(tokens) & set(allowed(ours[row])) == set(tokens) & set(
                    allowed(theirs[row])
                )
            if taken := draft[: pick.randint(0, valid)]:
                assert all(e.accept(r, taken) for e, r in zip(engines, requests, strict=True))


def test_drafts_come_from_the_constraint(model_folder):
    drafts = '--speculative-config={"method":"guideway","num_speculative_tokens":3}'
    engine = Engine(model_folder, OURS, drafts)
    assert not engine.config.scheduler_config.async_scheduling
    request, tokens = (
        engine.admit(choice=["one two three four five"]),
        engine.encode("one two three four"),
    )
    assert engine.accept(request, tokens[:1])
    assert engine.manager.trim_spec_tokens(request, [-1] * 3) == tokens[1:]
    with pytest.raises(ValueError, match="backend guideway"):
        Engine(model_folder, drafts)
    with pytest.raises(ValueError, match="async-scheduling"):
        Engine(model_folder, OURS, drafts, "--async-scheduling")


def test_a_bad_setting_stops_the_start(model_folder):
    with pytest.raises(ValueError, match="no setting 'step_time'"):
        Engine(model_folder, OURS, '--additional-config={"guideway":{"step_time":1}}')


def test_only_a_server_that_uses_guideway_loses_the_rust_front_end():
    selection = pytest.importorskip("vllm.entrypoints.launchers.frontend_selection")
    facts = SimpleNamespace(supports_multimodal_inputs=False, mistral_tokenizer=False)
    parser = AsyncEngineArgs.add_cli_args(FlexibleArgumentParser())
    parser.set_defaults(api_server_count=1)
    assert selection.outside_rollout_scope(parser.parse_args([]), facts) is None
    assert "guideway" in selection.outside_rollout_scope(parser.parse_args([OURS]), facts)


def test_a_large_batch(model_folder):
    engine = Engine(model_folder, OURS, "--max-num-seqs=160")
    requests = {str(i): engine.admit(regex=str(i % 10)) for i in range(150)}
    rows = engine.manager.grammar_bitmask(requests, list(requests), {})
    assert [allowed(row) for row in rows] == [engine.encode(str(i % 10)) for i in range(150)]


@pytest.mark.parametrize("choice", ["auto", "required"])
def test_the_tags_that_vllm_writes_for_tools(engine, choice):
    from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionToolsParam
    from vllm.tool_parsers.structural_tag_registry import get_model_structural_tag

    tools = [ChatCompletionToolsParam(function=served.TOOL)]
    tag = json.dumps(get_model_structural_tag("hermes", tools, choice, False).model_dump())
    call = '<tool_call>\n{"name": "file", "arguments": {"urgent": %s, "note": ""}}\n</tool_call>'
    assert engine.accept(engine.admit(structural_tag=tag), [*engine.encode(call % "true"), STOP])
    assert not engine.accept(engine.admit(structural_tag=tag), engine.encode(call % "1"))
