"""The agent calls as Python takes them."""

import dataclasses
import json
import typing

import pydantic
import pytest

import guideway
from guideway import Reply, ToolCall, ToolFormat

TOOLS = [{"name": "get_all", "parameters": {}}, {"name": "put"}]
CONTROLS = (
    "<eos> <|start|> <|channel|> <|message|> <|end|> <|constrain|> <|call|> <|return|> "
    "<|python_tag|> <|eom_id|> [TOOL_CALLS] [ARGS] [CALL_ID] [THINK] [/THINK]"
)
TEXTS = [bytes([byte]) for byte in range(256)]
TOKENS = TEXTS + CONTROLS.split()


@pytest.fixture(scope="module")
def compiler():
    controls = list(range(len(TEXTS), len(TOKENS)))
    return guideway.Compiler(
        guideway.Vocabulary.from_tokens(
            TOKENS, eos_token_ids=controls[:1], control_token_ids=controls
        )
    )


def accepts(constraint, text):
    matcher = guideway.Matcher(constraint)
    return matcher.accept_text(text) and matcher.is_complete()


def test_composes(compiler):
    item = compiler.alternative([compiler.literal("a"), compiler.marker("<|end|>")])
    whole = compiler.sequence([compiler.free_text("::"), compiler.repeat(item, 1, max=2)])
    assert accepts(whole, "x::a<|end|>")
    assert not accepts(whole, "x::y::a")
    assert accepts(compiler.free_text(["a", b"b"], max_tokens=3), "xb")
    token = compiler.vocabulary.find_token("<|end|>")
    for name in (token, "<|end|>"):
        assert guideway.Matcher(compiler.special_token(name)).accept(token)
    with pytest.raises(TypeError):
        compiler.sequence(["a"])


def test_reasons_first(compiler):
    answer = compiler.regex("[0-9]")
    assert accepts(compiler.reasoning(answer), "<think>a</think>\n1")
    started = compiler.reasoning(answer, format="(${text})", thinking="started", max_tokens=0)
    assert accepts(started, ")1")
    assert not accepts(started, "a)1")


def test_takes_requests_as_objects(compiler):
    schema = {"properties": {"a": {}, "b": {}}, "required": ["a", "b"]}
    assert accepts(compiler.request({"json": schema}, key_order="any"), '{"b":1,"a":2}')
    assert not accepts(compiler.request({"json": schema}), '{"b":1,"a":2}')
    assert accepts(compiler.structural_tag({"format": {"type": "const_string", "value": "é"}}), "é")
    with pytest.raises(guideway.Error) as caught:
        compiler.request({"regex": "("})
    assert (caught.value.pointer, caught.value.column) == ("/regex", 1)
    with pytest.raises(TypeError):
        compiler.request({"json": schema}, keyorder="any")


def test_takes_a_pydantic_model_as_parameters(compiler):
    tools = [{"name": "put", "parameters": pydantic.create_model("Put", n=(int, ...))}]
    constraint = compiler.tools(tools, "mistral_v11")
    assert accepts(constraint, '[TOOL_CALLS]put[ARGS]{"n": 1}')
    assert not accepts(constraint, "[TOOL_CALLS]put[ARGS]{}")


def test_takes_openai_tool_choice(compiler):
    put = "[TOOL_CALLS]put[ARGS]{}"
    for choice in ({"type": "function", "function": {"name": "put"}}, {"name": "put"}):
        constraint = compiler.tools(TOOLS, "mistral_v11", tool_choice=choice)
        assert accepts(constraint, put)
        assert not accepts(constraint, "[TOOL_CALLS]get_all[ARGS]{}")
    assert not accepts(compiler.tools(TOOLS, "mistral_v11", parallel=False), put + put)
    for choice in ("put", {"type": "allowed_tools"}):
        with pytest.raises(guideway.Error, match="tool_choice"):
            compiler.tools(TOOLS, "hermes", tool_choice=choice)


def test_takes_formats_as_data(compiler):
    own = ToolFormat(triggers=["@"], calls=["@${name}(${arguments})"])
    assert accepts(compiler.tools(TOOLS, own), "a@put({})")
    varied = dataclasses.replace(ToolFormat.named("mistral_v11"), reasoning="(${text})")
    reply = compiler.read_reply("(a)b[TOOL_CALLS]put[ARGS]{}", TOOLS, varied)
    assert reply == Reply("a", "b", [ToolCall("put", "{}")])
    with pytest.raises(TypeError):
        compiler.tools(TOOLS, dataclasses.replace(own, triggers="@"))


def hermes(name, arguments="{}"):
    return f'<tool_call>\n{{"name": "{name}", "arguments": {arguments}}}\n</tool_call>'


PORT = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}


@pytest.mark.parametrize(
    "tools",
    [
        [{"type": "function", "function": {"name": "tide", "parameters": PORT}}],
        [{"type": "function", "name": "tide", "parameters": PORT}, {"type": "web_search"}],
        [{"name": "tide", "input_schema": PORT}],
        [{"type": "custom", "name": "tide", "input_schema": PORT}],
        {"tools": [{"name": "tide", "inputSchema": PORT, "outputSchema": {}}], "nextCursor": "1"},
        [{"functionDeclarations": [{"name": "tide", "parameters": PORT}]}],
        [{"name": "tide", "parameters": PORT}, {"name": "tide", "inputSchema": PORT}],
        [pydantic.create_model("Tool", name=(str, "tide"), inputSchema=(dict, PORT))()],
    ],
)
def test_takes_each_vendors_list(compiler, tools):
    constraint = compiler.tools(tools, "hermes")
    assert accepts(constraint, hermes("tide", '{"port": "Brest"}'))
    assert not accepts(constraint, hermes("tide"))


def test_takes_python_functions(compiler):
    def tide(port: str, copy: typing.Literal["a", "b"] = "a", *, _days: int | None = None): ...
    def anything(first, **others): ...
    def nothing(): ...

    constraint = compiler.tools([tide, anything, nothing], "hermes")
    for name, good, bad in [
        ("tide", '{"_days": 2, "port": "x", "copy": "b"}', '{"port": "x", "copy": "c"}'),
        ("tide", '{"port": "x"}', '{"copy": "a"}'),
        ("anything", '{"first": [], "more": 1}', '{"more": 1}'),
        ("nothing", "{}", '{"a": 1}'),
    ]:
        assert accepts(constraint, hermes(name, good))
        assert not accepts(constraint, hermes(name, bad))
    with pytest.raises(TypeError, match="positional only"):
        compiler.tools([lambda a, /: a], "hermes")


def test_built_in_tools_are_listed_and_named_ones_can_be_called(compiler):
    tools = [{"name": "put"}, {"type": "web_search"}, {"type": "bash_20250124", "name": "bash"}]
    constraint = compiler.tools(tools, "hermes")
    assert [note.pointer for note in constraint.unenforced] == ["/1", "/2"]
    assert accepts(constraint, hermes("bash", '{"command": "ls"}'))
    call = "<|channel|>analysis to={} code<|message|>{{}}<|call|>".format
    harmony = compiler.tools(tools, "harmony")
    assert [accepts(harmony, call(name)) for name in ["bash", "functions.put", "put"]] == [
        True,
        True,
        False,
    ]
    assert compiler.read_reply(call("functions.put"), tools, "harmony").calls[0].name == "put"


def test_a_namespace_has_the_names_that_engines_show(compiler):
    def space(name, *tools):
        return {"type": "namespace", "name": name, "tools": [{"name": tool} for tool in tools]}

    tools = [space("crm", "find", "add"), space("web", "find"), {"name": "put"}]

    def callable_names(**options):
        constraint = compiler.tools(tools, "hermes", **options)
        names = ["crm.find", "crm__find", "web.find", "find", "add", "put"]
        return [name for name in names if accepts(constraint, hermes(name))]

    assert callable_names() == ["crm.find", "crm__find", "web.find", "add", "put"]
    assert callable_names(allowed_tools=["web", "put"]) == ["web.find", "put"]
    choice = {"type": "function", "namespace": "web", "name": "find"}
    assert callable_names(tool_choice=choice) == ["web.find"]


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        (None, "text put get_all"),
        ({"type": "auto"}, "text put get_all"),
        ({"type": "any"}, "put get_all"),
        ({"type": "none"}, "text"),
        ({"type": "tool", "name": "put"}, "put"),
        ({"type": "custom", "custom": {"name": "put"}}, "put"),
        (
            {"type": "allowed_tools", "mode": "auto", "tools": [{"name": "put"}, {"type": "mcp"}]},
            "text put",
        ),
        (
            {
                "type": "allowed_tools",
                "allowed_tools": {"mode": "required", "tools": [{"function": {"name": "put"}}]},
            },
            "put",
        ),
        ({"type": "allowed_tools", "tools": []}, "text"),
    ],
)
def test_takes_each_vendors_tool_choice(compiler, choice, expected):
    constraint = compiler.tools(TOOLS, "hermes", tool_choice=choice)
    outputs = {"text": "Hi", "put": hermes("put"), "get_all": hermes("get_all")}
    assert [name for name, text in outputs.items() if accepts(constraint, text)] == expected.split()


def test_anthropics_choice_can_bar_parallel_calls(compiler):
    choice = {"type": "any", "disable_parallel_tool_use": True}
    assert not accepts(compiler.tools(TOOLS, "hermes", tool_choice=choice), hermes("put") * 2)
    assert accepts(compiler.tools(TOOLS, "hermes", tool_choice={"type": "any"}), hermes("put") * 2)


@pytest.mark.parametrize(
    ("sloppy", "pointer"),
    [
        ({"minimum": "low"}, "/minimum"),
        ({"type": "string", "pattern": "("}, "/pattern"),
        ({"$ref": "#/$defs/Gone"}, "/$ref"),
        ({"type": "no such type"}, "/type"),
        ({"type": "string", "enum": []}, ""),
        ({"anyOf": 3}, "/anyOf"),
        (7, ""),
    ],
)
@pytest.mark.parametrize("name", ["hermes", "qwen3_coder"])
def test_a_sloppy_tool_stays_callable_unless_it_is_strict(compiler, sloppy, pointer, name):
    def call(a, n):
        tagged = f"<parameter=a>{a}</parameter><parameter=n>{n}</parameter>"
        if name == "hermes":
            return hermes("f", json.dumps({"a": a, "n": n}))
        return f"<function=f>{tagged}</function></tool_call>"

    schema = {"properties": {"a": sloppy, "n": {"type": "integer"}}, "required": ["a", "n"]}
    tools = [{"name": "f", "parameters": schema}]
    constraint = compiler.tools(tools, name)
    assert [note.pointer for note in constraint.unenforced] == [
        "/0/parameters/properties/a" + pointer
    ]
    assert accepts(constraint, call("x", 1))
    assert not accepts(constraint, call("x", "y"))
    assert json.loads(compiler.read_reply(call("x", 1), tools, name).calls[0].arguments) == {
        "a": "x",
        "n": 1,
    }
    with pytest.raises(guideway.Error):
        compiler.tools([tools[0] | {"strict": True}], name)


def test_a_custom_tool_with_a_broken_grammar_takes_any_text(compiler):
    for definition in ["start: (", 'start: %json {"type": "integer"}']:
        grammar = {"type": "grammar", "syntax": "lark", "definition": definition}
        constraint = compiler.tools([{"type": "custom", "name": "f", "format": grammar}], "hermes")
        assert [note.pointer for note in constraint.unenforced] == ["/0/format/definition"]
        assert accepts(constraint, hermes("f", '{"input": "a\\n"}'))


def test_formats_go_by_the_engines_names_too():
    for theirs, ours in [
        ("glm_4_7", "glm"),
        ("glm47", "glm"),
        ("deepseekv32", "deepseek_v3_2"),
        ("gpt-oss", "harmony"),
    ]:
        assert ToolFormat.named(theirs) == ToolFormat.named(ours)
