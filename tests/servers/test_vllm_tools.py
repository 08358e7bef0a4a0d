"""Every constraint that vLLM builds for tools compiles, and its parser reads the turns back."""

import base64
import functools
import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("vllm")

import families as f
import tool_walks
from tool_list import SCHEMAS, tools
from tool_walks import Fault
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.entrypoints.openai.parser.harmony_utils import get_encoding
from vllm.parser.parser_manager import ParserManager
from vllm.sampling_params import SamplingParams, StructuredOutputsParams
from vllm.tokenizers.mistral import MistralTokenizer
from vllm.tool_parsers import ToolParserManager
from vllm.tool_parsers.structural_tag_registry import get_model_structural_tag
from vllm.v1.structured_output.backend_types import StructuredOutputOptions
from vllm.v1.structured_output.request import get_structured_output_key

import guideway
from guideway._serving.backend import Backend
from guideway._serving.cursor import Cursor
from guideway._serving.settings import Settings
from guideway.vllm._manager import compile_request

FAMILIES = {
    "beam": f.BEAM,
    "cohere_command3": f.COHERE,
    "cohere_command4": f.COHERE,
    "deepseek_v3": f.DEEPSEEK_V3,
    "deepseek_v31": f.DEEPSEEK_V31,
    "deepseek_v32": f.DEEPSEEK_V32,
    "deepseek_v4": f.DEEPSEEK_V4,
    "deepseek_v41": f.DEEPSEEK_V41,
    "ergo": f.ERGO,
    "hy_v4": f.HUNYUAN,
    "kimi_k2": f.KIMI_K2,
    "kimi_k3": f.KIMI_K3,
    "longcat": f.LONGCAT,
    "mimo": f.MIMO,
    "minimax_m2": f.MINIMAX,
    "mistral": f.MISTRAL_V11,
    "openai": f.HARMONY,
    "plamo3": f.PLAMO,
    **dict.fromkeys(["glm45", "glm47", "ling3"], f.GLM),
    **dict.fromkeys(["hermes", "qwen3_json", "ripple"], f.HERMES),
    **dict.fromkeys(["llama3_json", "llama4_json"], f.LLAMA),
    **dict.fromkeys(["granite_toolcall_parser", "qwen3_coder", "qwen3_xml"], f.QWEN),
    **dict.fromkeys(["qwen4", "step3p5", "step5"], f.QWEN),
}
# vLLM refuses some tools for Beam. For Hunyuan it leaves a tool without arguments as free text.
LEFT_OUT = {"beam": {"book", "amend"}, "hy_v4": {"ping"}}


ACTION = "<|START_ACTION|>[%s]<|END_ACTION|>"
COHERE_FAULTS = [
    Fault(
        "A call may lack its id, name or arguments, and is then dropped",
        ACTION % '{},{"tool_name":"ping","parameters":{}}',
        r'[\[,]\s*\{(?!"tool_call_id":"0","tool_name)\s*(\}|"tool_|"parameters)',
    ),
    Fault(
        "Empty arguments come back as no text",
        ACTION % '{"tool_call_id":"0","tool_name":"ping","parameters":{}}',
        '"ping"',
    ),
    Fault(
        "XGrammar writes the grammar, and leaves out uniqueItems",
        ACTION % '{"tool_call_id":"0","tool_name":"ship","parameters":'
        '{"to":{"city":""},"parcels":[],"days":[3,3]}}',
        '"days"',
    ),
]
LLAMA_FAULTS = [
    Fault(
        "Calls are dropped unless they are the whole turn, with semicolons between them",
        '{"name": "ping", "parameters": {}} Done.',
        lambda text: not tool_walks.is_json(text),
    )
]


def dsml_faults(tag, block):
    example = (
        f'<{tag}{block}>\n<{tag}invoke name="amend">\n'
        f'<{tag}parameter name="title" string="true">null</{tag}parameter>'
        f'<{tag}parameter name="age" string="false">1</{tag}parameter>'
        f"</{tag}invoke>\n</{tag}{block}>"
    )
    turns = 'name="title" string="true">null</'
    return [Fault("The string null is read as None where that is allowed", example, turns)]


FAULTS = {
    "deepseek_v32": dsml_faults("｜DSML｜", "function_calls"),
    "deepseek_v4": dsml_faults("｜DSML｜", "tool_calls"),
    "deepseek_v41": dsml_faults("｜DSML｜ ", "calls"),
    "cohere_command3": COHERE_FAULTS,
    "cohere_command4": COHERE_FAULTS,
    "hermes": [
        Fault(
            "A string that holds the closing marker ends the call",
            '<tool_call>{"name": "odd", "arguments": {"user.name": "</tool_call>", "max-age": 1}}'
            "</tool_call>",
            '"</tool_call>',
        )
    ],
    "llama3_json": LLAMA_FAULTS,
    "llama4_json": LLAMA_FAULTS,
    "hy_v4": [
        Fault(
            "The tag leaves values free",
            "<tool_calls><tool_call>book<arg_key>code</arg_key><arg_value>1</arg_value>"
            "<arg_key>note</arg_key><arg_value></arg_value></tool_call></tool_calls>",
            None,
            "required",
        )
    ],
    "kimi_k3": [
        Fault(
            "The tag leaves out required keys, patterns and unions",
            '<|close|>response<|sep|><|open|>tools<|sep|><|open|>call tool="book" index="1"<|sep|>'
            '<|open|>argument key="code" type="string"<|sep|>1<|close|>argument<|sep|>'
            "<|close|>call<|sep|><|close|>tools<|sep|>",
            None,
        ),
        Fault(
            "The tag takes any text for the key and type of a union, or without strict",
            '<|close|>response<|sep|><|open|>tools<|sep|><|open|>call tool="ping" index="1"<|sep|>'
            "<|open|>argument x<|sep|>1<|close|>argument<|sep|>"
            "<|close|>call<|sep|><|close|>tools<|sep|>",
            r'<\|open\|>argument (?!key="[^"]*" type="\w+"<)',
        ),
    ],
}
MODEL = SimpleNamespace(
    architecture="Cohere2ForCausalLM",
    hf_text_config=SimpleNamespace(model_type=""),
    hf_overrides={},
)


def tekken(folder):
    """vLLM writes Mistral's grammar only for a Tekken tokenizer of version 11 or later."""
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    texts = dict.fromkeys([*(bytes([byte]) for byte in range(256)), *map(str.encode, f.WORDS)])
    names = [token["token_str"] for token in Tekkenizer.DEPRECATED_SPECIAL_TOKENS]
    names += ["[ARGS]", "[CALL_ID]"]
    sizes = {
        "default_vocab_size": len(names) + len(texts),
        "default_num_special_tokens": len(names),
    }
    model = {
        "config": {"version": "v13", "pattern": r"[\s\S]", **sizes},
        "special_tokens": [
            {"rank": rank, "token_str": name, "is_control": True} for rank, name in enumerate(names)
        ],
        "vocab": [
            {"rank": rank, "token_bytes": base64.b64encode(text).decode(), "token_str": None}
            for rank, text in enumerate(texts)
        ],
    }
    (folder / "tekken.json").write_text(json.dumps(model))
    return MistralTokenizer.from_pretrained(folder)


@functools.cache
def harmony_encoding(folder):
    """Harmony would download its ranks, which gpt-oss's tokenizer holds too."""
    source = Path(os.environ.get("GUIDEWAY_TEST_DATA", ""), "tokenizers", "gptoss")
    if not source.is_dir():
        pytest.skip("GUIDEWAY_TEST_DATA has no gpt-oss tokenizer")
    vocabulary = guideway.Vocabulary.from_file(source, eos_token_ids=[199_999])
    ranks = [b"%s %d\n" % (base64.b64encode(vocabulary.token_bytes(t)), t) for t in range(199_998)]
    (folder / "o200k_base.tiktoken").write_bytes(b"".join(ranks))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_ENCODINGS_BASE", str(folder))
        return get_encoding()


class Server:
    """One tool parser, with the calls that vLLM's chat endpoint makes."""

    def __init__(self, name, folder, family=None):
        if name not in ToolParserManager.list_registered():
            pytest.skip("this release lacks the parser")
        if name.startswith("cohere"):
            pytest.importorskip("cohere_melody")
        self.name, self.folder, family = name, folder, family or FAMILIES[name]
        self.tokenizer = tekken(folder) if name == "mistral" else family.tokenizer()
        if name == "beam":
            self.tokenizer.response_template = f.BEAM_TEMPLATE
        if name == "ergo":
            self.tokenizer.control_ids = self.tokenizer.get_added_vocab()
        self.parser_class = ParserManager.get_parser(name, None, True, is_harmony=name == "openai")
        self.backend = Backend(Settings.read({}), self.tokenizer, len(self.tokenizer))
        self.walker = tool_walks.Walker(family, self.backend.compiler.vocabulary)

    def parser(self, request):
        settings = {"chat_template_kwargs": {"enable_thinking": False}, "model_config": MODEL}
        return self.parser_class(self.tokenizer, request.tools, **settings)

    def admit(self, **fields):
        """The adjusted request, and its constraint if it has one other than a JSON schema."""
        request = ChatCompletionRequest(messages=[{"role": "user", "content": "Hi"}], **fields)
        request = self.parser(request).adjust_request(request)
        if request.structured_outputs is None or request.structured_outputs.json is not None:
            return request, None
        return request, self.compile(*get_structured_output_key(request.structured_outputs))

    def compile(self, kind, source):
        if kind == StructuredOutputOptions.STRUCTURAL_TAG:
            source = self.backend.with_control_tokens(source)
        return self.backend.compile(kind.name.lower(), source)

    def read(self, request, tokens):
        # Mistral's detokenizer keeps the markers of a call whatever the request says.
        skips = request.skip_special_tokens is not False and self.name != "mistral"
        text = self.tokenizer.decode(tokens, skip_special_tokens=skips)
        if self.name == "openai":
            tokens = harmony_encoding(self.folder).encode(
                self.walker.decode(tokens), allowed_special="all"
            )
        calls = self.parser(request).parse(text, request, True, tokens)[2]
        return [(call.name, call.arguments) for call in calls or ()]


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    return functools.partial(Server, folder=tmp_path_factory.mktemp("tokenizers"))


def names_for(parser):
    return [name for name in SCHEMAS if name not in LEFT_OUT.get(parser, ())]


def test_no_other_parser_has_a_tag():
    others = set(ToolParserManager.list_registered()) - set(FAMILIES)
    assert not {
        name for name in others if ToolParserManager.get_tool_parser(name).structural_tag_model
    }


@pytest.mark.parametrize("parser", FAMILIES)
def test_random_turns_are_read_back(start, parser, record_property):
    tool_walks.check_walks(
        start(parser), names_for(parser), FAULTS.get(parser, []), record_property
    )


@pytest.mark.parametrize(("parser", "fault"), [(p, fault) for p in FAULTS for fault in FAULTS[p]])
def test_the_faults_of_its_own_tags_and_parsers(start, parser, fault):
    tool_walks.check_fault(start(parser), names_for(parser), fault)


@pytest.mark.parametrize(
    "parser", [name for name, family in FAMILIES.items() if family.parameter and name != "hy_v4"]
)
def test_markers_in_strings(start, parser):
    tool_walks.check_markers_in_strings(start(parser), FAULTS.get(parser, []))


def test_llama_may_open_a_call_with_its_token(start):
    server = start("llama3_json")
    request, constraint = server.admit(tools=tools(True), tool_choice="auto")
    call = '<|python_tag|>{"name": "ping", "parameters": {}}'
    assert server.walker.takes(constraint, call)
    assert server.read(request, server.walker.encode(call)) == [("ping", "{}")]
    for bad in [
        call.replace("{}", '{"a": 1}'),
        call.replace("ping", "pong"),
        '{"na<|eom_id|>me": ',
    ]:
        assert not server.walker.takes(constraint, bad)


def test_a_request_s_stop_token_is_not_free_text(start):
    server = start("llama3_json")
    [end] = server.walker.encode("<|eom_id|>")
    tag = json.dumps({"format": {"begin": "(", "content": {"type": "any_text"}, "end": ")"}})
    for stops, count in [([], 2), ([end], 1)]:
        params = SamplingParams(
            structured_outputs=StructuredOutputsParams(structural_tag=tag), stop_token_ids=stops
        )
        cursor = Cursor(server.backend, compile_request(server.backend, params), stops)
        assert cursor.count_valid([*server.walker.encode("("), end]) == count


def test_harmony_may_write_the_header_of_a_built_in_tool(start):
    from openai.types.responses import FunctionTool, WebSearchPreviewTool

    server = start("openai")
    function = FunctionTool(type="function", name="ping", parameters=SCHEMAS["ping"], strict=True)
    listed = [function, WebSearchPreviewTool(type="web_search_preview")]
    for choice in ("auto", "required"):
        tag = get_model_structural_tag("harmony", listed, choice, True).model_dump_json()
        constraint = server.compile(StructuredOutputOptions.STRUCTURAL_TAG, tag)
        call = '<|channel|>analysis to=browser.search <|constrain|>json<|message|>{"q": "a"}<|end|>'
        assert server.walker.takes(constraint, call)
        assert not server.walker.takes(constraint, call.replace("<|message|>", "<|start|>"))


def test_cohere_may_think_before_its_json(start):
    server = start("cohere_command3")
    _, constraint = server.admit(response_format={"type": "json_object"})
    turn = "<|START_THINKING|>Well<|END_THINKING|><|START_RESPONSE|>%s<|END_RESPONSE|>"
    assert server.walker.takes(constraint, turn % "{}")
    assert not server.walker.takes(constraint, turn % "No")


def test_inkling_may_think_before_its_json(start):
    pytest.importorskip("vllm", minversion="0.35")
    server = start("inkling", family=f.INKLING)
    _, constraint = server.admit(response_format={"type": "json_object"})
    turn = "<|message_model|><|content_thinking|>%s<|end_message|>"
    turn += "<|message_model|><|content_text|>%s<|end_message|>"
    assert server.walker.takes(constraint, turn % ("Well", "{}"))
    assert not server.walker.takes(constraint, turn % ("Well", "No"))
    assert not server.walker.takes(constraint, turn % ("<|content_text|>", "{}"))
