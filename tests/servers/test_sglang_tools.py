"""Every constraint that SGLang builds for tools compiles, and its parser reads the turns back."""

import json
from types import SimpleNamespace

import pytest

pytest.importorskip("sglang", minversion="1.0")

import families as f
import tool_walks
from sglang.srt.entrypoints.openai.protocol import Tool, ToolChoice
from sglang.srt.entrypoints.openai.serving_ergo import ErgoOutputParser
from sglang.srt.function_call.function_call_parser import FunctionCallParser
from sglang.srt.parser.reasoning_parser import ReasoningParser
from tool_list import SCHEMAS, tools
from tool_walks import Fault

from guideway._serving.settings import Settings
from guideway.sglang._backend import Grammar, GrammarBackend

FAMILIES = {
    "apertus2509": f.APERTUS,
    "beam": f.BEAM,
    "deepseekv3": f.DEEPSEEK_V3,
    "deepseekv31": f.DEEPSEEK_V31,
    "deepseekv32": f.DEEPSEEK_V32,
    "deepseekv4": f.DEEPSEEK_V4,
    "deepseekv41": f.DEEPSEEK_V41,
    "ergo": f.ERGO,
    "ernie55": f.ERNIE,
    "gpt-oss": f.HARMONY,
    "interns1": f.INTERN,
    "kimi_k2": f.KIMI_K2,
    "kimi_k3": f.KIMI_K3,
    "llama3": f.PYTHON_TAG,
    "mistral": f.MISTRAL,
    "qwen4": f.QWEN_LINES,
    **dict.fromkeys(["flint", "glm47"], f.GLM),
    **dict.fromkeys(["hermes", "qwen", "trinity", "xing4_0"], f.HERMES),
    **dict.fromkeys(["inkling", "inkling2"], f.INKLING),
    **dict.fromkeys(["granite_toolcall_parser", "nanbeige", "qwen3_coder"], f.QWEN),
    **dict.fromkeys(["step3p5", "step5"], f.QWEN),
}
LEFT_OUT = {"beam": {"book", "amend"}}  # SGLang refuses these tools.
AMEND = "<tool_call>\n<function=amend>\n<parameter=title>\nA\n</parameter>\n<parameter=age>\n1\n"
AMEND += "</parameter>\n<parameter=mode>\n%s\n</parameter>\n</function>\n</tool_call>"
PING = '{"name":"ping", "arguments":{}}'
K3_PING = '<|open|>tools<|sep|><|open|>call tool="ping" index="1"<|sep|><|close|>call<|sep|>'
K3_PING += "<|close|>tools<|sep|>"
ERNIE = '<ernie:tool_call>\n<invoke name="amend"><parameter name="title">%s</parameter>'
ERNIE += '<parameter name="age">1</parameter>%s</invoke>\n</ernie:tool_call>'
QWEN_FAULTS = [
    Fault("A union with a string is read as a string", AMEND % "3", "<parameter=mode>"),
    Fault(
        "The string null is read as None",
        "<tool_call>\n<function=odd>\n<parameter=user.name>\nnull\n</parameter>\n"
        "<parameter=max-age>\n1\n</parameter>\n</function>\n</tool_call>",
        r"=(?!title|age)[^>]*>\n?null\n?</parameter>",
    ),
]
GLM_FAULTS = [
    Fault(
        "A string loses the quotes around it",
        "<tool_call>odd<arg_key>user.name</arg_key><arg_value>'A'</arg_value>"
        "<arg_key>max-age</arg_key><arg_value>1</arg_value></tool_call>",
        r"""<arg_value>\s*(["']|\\")[^<]*?(<[^/][^<]*?)*["']\s*</arg_value>""",
    )
]
FAULTS = {
    **dict.fromkeys(["flint", "glm47"], GLM_FAULTS),
    "deepseekv31": [
        Fault(
            "The tag leaves out the marker before the calls, without which none is read",
            "<｜tool▁call▁begin｜>ping<｜tool▁sep｜>{}<｜tool▁call▁end｜>",
            r"\A(?!.*<｜tool▁calls▁begin｜>)",
        )
    ],
    "ernie55": [
        Fault(
            "Line breaks around a string are lost",
            ERNIE % ("A\n", ""),
            r'<parameter name="[^"]*">\n|\n</parameter>',
        ),
        Fault(
            "A union with a string is read as a string",
            ERNIE % ("A", '<parameter name="mode">false</parameter>'),
            '"mode"',
        ),
    ],
    "gpt-oss": [
        Fault(
            "A call whose recipient comes before its channel is dropped",
            " to=functions.ping<|channel|>commentary json<|message|>{}<|call|>",
            r"to=functions\.\w+<\|channel",
        ),
        Fault(
            "A call after a second, empty answer is dropped",
            f"<|channel|>final<|message|>Yes{f.HARMONY.opening}"
            f"<|channel|>final<|message|>{f.HARMONY.opening}"
            "<|channel|>commentary to=functions.ping<|constrain|>json<|message|>{}<|call|>",
            r"<\|channel\|>final.*<\|channel\|>final.*to=",
        ),
    ],
    "kimi_k3": [
        Fault(
            "Only the first block of calls is read",
            K3_PING * 2,
            r"<\|close\|>tools.*<\|open\|>tools",
        )
    ],
    "llama3": [
        Fault(
            "Text after a call is read as another",
            f"<|python_tag|>{PING}12",
            lambda text: not all(map(tool_walks.is_json, text.split("<|python_tag|>")[1:])),
        ),
    ],
    "mistral": [
        Fault(
            "Only the first list of calls is read",
            f"[TOOL_CALLS] [{PING}]" * 2,
            r"CALLS\].*CALLS\]",
        )
    ],
    "qwen4": [Fault("The tag leaves a union with a string free", AMEND % "x", "<parameter=mode>")],
    **dict.fromkeys(["granite_toolcall_parser", "nanbeige", "qwen3_coder"], QWEN_FAULTS),
    **dict.fromkeys(["step3p5", "step5"], QWEN_FAULTS),
}


class Server:
    """One tool parser, with the calls that SGLang's chat endpoint makes."""

    def __init__(self, name, family=None):
        self.name, family = name, family or FAMILIES[name]
        self.tokenizer = family.tokenizer()
        if family is f.ERGO:
            roles = ["open", "reasoning_open", "reasoning_close", "function_open", "function_close"]
            ids = self.tokenizer.convert_tokens_to_ids(list(family.controls))
            protocol = {f"{role}_id": id for role, id in zip([*roles, "close"], ids, strict=True)}
            self.tokenizer.control_protocol = SimpleNamespace(**protocol)
        self.backend = GrammarBackend(Settings.read({}), self.tokenizer, len(self.tokenizer))
        self.walker = tool_walks.Walker(family, self.backend.backend.compiler.vocabulary)

    def admit(self, tools, tool_choice, **options):
        """The request, and its constraint if it has one other than a JSON schema."""
        tools = [Tool(**tool) for tool in tools]
        choice = tool_choice if isinstance(tool_choice, str) else ToolChoice(**tool_choice)
        parser = FunctionCallParser(tools, self.name, self.tokenizer)
        kind, source = parser.get_structure_constraint(
            choice, allow_auto_structural_tag=False, **options
        ) or (None, None)
        if kind == "structural_tag":
            grammar = self.backend.dispatch_structural_tag(
                json.dumps(source.model_dump(by_alias=True))
            )
        elif kind == "full_assistant_ebnf":
            grammar = self.backend.dispatch_ebnf(source)
        else:
            return (tools, choice), None
        assert isinstance(grammar, Grammar), grammar.error_message
        return (tools, choice), grammar.constraint

    def read(self, request, tokens):
        if self.name == "ergo":
            parser = ErgoOutputParser(
                self.tokenizer, starts_in_reasoning=False, parse_tool_calls=True
            )
            return [
                (call.name, call.arguments) for call in parser.feed(tokens, final=True).tool_calls
            ]
        tools, choice = request
        parser = FunctionCallParser(tools, self.name, self.tokenizer, choice, constrained=True)
        text = self.walker.decode(tokens)
        if self.name == "beam" and not text.endswith(
            ("<|call|>", "assistant", "<|end|>", "<|return|>")
        ):
            text += "<|call|>"  # The stop token, which SGLang keeps for the parser.
        if self.name == "gpt-oss":
            thinking = "<|channel|>analysis<|message|>Well" + f.HARMONY.opening
            text = ReasoningParser(self.name, False).parse_non_stream(thinking + text)[1]
        calls = parser.parse_non_stream(text)[1] if parser.has_tool_call(text) else []
        return [(call.name, call.parameters) for call in calls]


def names_for(parser):
    return [name for name in SCHEMAS if name not in LEFT_OUT.get(parser, ())]


def test_no_other_parser_has_a_tag():
    # A response template gives no tag but for Beam, and needs a checkpoint's own template.
    for name in set(FunctionCallParser.ToolCallParserEnum) - {*FAMILIES, "response_template"}:
        assert Server(name, f.HERMES).admit(tools(True), "required")[1] is None, name


@pytest.mark.parametrize("parser", FAMILIES)
def test_random_turns_are_read_back(parser, record_property):
    tool_walks.check_walks(
        Server(parser), names_for(parser), FAULTS.get(parser, []), record_property
    )


@pytest.mark.parametrize("parser", FAMILIES)
def test_turns_with_thinking_and_one_call_can_finish(parser):
    server = Server(parser)
    for choice in ("auto", "required"):
        options = {"thinking_mode": True, "parallel_tool_calls": False}
        _, constraint = server.admit(tools(True, names_for(parser)), choice, **options)
        text = server.walker.decode(server.walker.walk(constraint, choice))
        assert choice == "auto" or server.walker.family.calls_in(text)


@pytest.mark.parametrize(("parser", "fault"), [(p, fault) for p in FAULTS for fault in FAULTS[p]])
def test_the_faults_of_its_own_tags_and_parsers(parser, fault):
    tool_walks.check_fault(Server(parser), names_for(parser), fault)


@pytest.mark.parametrize("parser", [name for name, family in FAMILIES.items() if family.parameter])
def test_markers_in_strings(parser):
    tool_walks.check_markers_in_strings(Server(parser), FAULTS.get(parser, []))


def test_inkling_may_answer_and_may_not_call_unchecked():
    server = Server("inkling")
    _, constraint = server.admit(tools(True), "auto")
    answer = "<|message_model|><|content_text|>Hello<|end_message|>"
    call = (
        '<|message_model|>ping<|content_invoke_tool_json|>{"name":"ping","args":{}}<|end_message|>'
    )
    assert server.walker.takes(constraint, answer)
    assert server.walker.takes(constraint, answer + call)
    for old, new in [("{}", '{"a":1}'), ("ping", "pong"), ("<|message_model|>ping", "")]:
        assert not server.walker.takes(constraint, answer + call.replace(old, new))


def test_kimi_may_answer_and_may_not_call_unchecked():
    server = Server("kimi_k3")
    _, constraint = server.admit(tools(True), "auto")
    answer = "<|open|>response<|sep|>Hello<|close|>response<|sep|>%s<|close|>message<|sep|>"
    assert server.walker.takes(constraint, answer % "")
    assert server.walker.takes(constraint, answer % K3_PING)
    for old, new in [("ping", "pong"), ("<|open|>tools<|sep|>", "")]:
        assert not server.walker.takes(constraint, answer % K3_PING.replace(old, new))
