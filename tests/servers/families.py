"""How each family of models writes a call, for tests that read an output without the engine."""

import dataclasses
import html
import json
import re
from dataclasses import dataclass

import tokenizers
import tool_list
import transformers

STOP = "<|stop|>"
SPACE = r"[ \t\n\r]*"
NAME = r"(?P<name>\w+)"
WORDS = [
    *["Paris", " the", "blue", "é", "中", " ", "  ", "\n", "\n\n", "null", "true", "12", "-0.5"],
    *["<", ">", "<b>", "&", "&amp;", "'", "=", ",", ":", "/", "{", "}", "[", "]", "\\n", '\\"'],
    *["\\u00e9", '":', '",', '"}', '{"', "}}", ">\n"],
]


@dataclass(frozen=True)
class Family:
    opening: str  # It starts a call in free text.
    head: str  # A pattern for a call up to its arguments.
    added: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()
    # For arguments that are not JSON, a pattern with `key`, `value`, and any `string` or `json`.
    parameter: str | None = None
    closers: tuple[str, ...] = ()  # These end keys, values and other text.
    habits: tuple[str, ...] = ()  # What a model goes on to write where its tag allows more.
    words: tuple[str, ...] = ()  # It writes these where its tag has only free text.
    escapes_keys: bool = False

    def tokenizer(self):
        """A token for each byte, each of the words and each marker."""
        pieces = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        words = [pieces.pre_tokenize_str(word)[0][0] for word in WORDS]
        names = dict.fromkeys([*sorted(pieces.alphabet()), *words])
        model = tokenizers.models.BPE({name: i for i, name in enumerate(names)}, [])
        backend = tokenizers.Tokenizer(model)
        backend.pre_tokenizer, backend.decoder = pieces, tokenizers.decoders.ByteLevel()
        backend.add_tokens([*self.added, "<think>", "</think>"])
        return transformers.PreTrainedTokenizerFast(
            tokenizer_object=backend, eos_token=STOP, extra_special_tokens=list(self.controls)
        )

    def calls_in(self, text):
        """Each call's name, and for each key the values that its text may stand for."""
        calls, at = [], 0
        while head := re.compile(self.head + SPACE).search(text, at):
            arguments, at = (self._between_tags if self.parameter else _as_json)(text, head.end())
            calls.append((head["name"], arguments))
        return calls

    def _between_tags(self, text, at):
        arguments = {}
        while match := re.compile(self.parameter + SPACE, re.DOTALL).match(text, at):
            parts, at = match.groupdict(), match.end()
            key = html.unescape(match["key"]) if self.escapes_keys else match["key"]
            readings = arguments.setdefault(key, [])  # Some tags let a key come twice.
            readings += [] if parts.get("json") else [match["value"]]
            readings += [] if parts.get("string") else _other_than_strings(match["value"])
        return arguments, at


def _as_json(text, at):
    arguments, end = json.JSONDecoder().raw_decode(text, at)
    return {key: [value] for key, value in arguments.items()}, end


def _other_than_strings(text):
    try:
        value = json.loads({"True": "true", "False": "false"}.get(text.strip(), text))
    except ValueError:
        return []
    return [] if isinstance(value, str) else [value]


def _json(opening, key="arguments", **markers):
    name = rf'\s?\[?\{{"name": ?"{NAME}", ?"{key}":'
    return Family(opening, re.escape(opening) + name, **markers)


def _deepseek(head):
    names = ("calls▁begin", "calls▁end", "call▁begin", "call▁end", "sep")
    added = tuple(f"<｜tool▁{name}｜>" for name in names)
    return Family(added[0] + added[2], added[2] + head, added)


def _dsml(tag, block):
    return Family(
        f"<{tag}{block}>",
        f'<{tag}invoke name="{NAME}">',
        added=("｜DSML｜",),
        parameter=f'<{tag}parameter name="(?P<key>[^"]*)" '
        f'string="(?:(?P<string>true)|(?P<json>false))">(?P<value>.*?)</{tag}parameter>',
        closers=(f"</{tag}parameter>",),
    )


def _invoke(block):
    return Family(
        f"<{block}>",
        f'<invoke name="{NAME}">',
        added=(f"<{block}>", f"</{block}>"),
        parameter='<parameter name="(?P<key>[^"]*)">(?P<value>.*?)</parameter>',
        closers=("</parameter>",),
    )


def _bars(names):
    return tuple(f"<|{name}|>" for name in names.split())


TOOL_CALL = ("<tool_call>", "</tool_call>")
HERMES = _json("<tool_call>", added=TOOL_CALL)
LONGCAT = _json("<longcat_tool_call>", added=("<longcat_tool_call>", "</longcat_tool_call>"))
LLAMA = Family(
    '{"name": ',
    rf'\{{"name": ?"{NAME}", "(?:parameters|arguments)":',
    controls=_bars("python_tag eom_id"),
)
PYTHON_TAG = dataclasses.replace(LLAMA, opening="<|python_tag|>")
INTERN = _json(
    "<|action_start|> <|plugin|>", "parameters", controls=_bars("action_start plugin action_end")
)
APERTUS = Family(
    "<|tools_prefix|>", rf'prefix\|>\[\{{"{NAME}":', controls=_bars("tools_prefix tools_suffix")
)
MISTRAL = _json("[TOOL_CALLS]", controls=("[TOOL_CALLS]",))
MISTRAL_V11 = Family(
    "[TOOL_CALLS]search[ARGS]",
    rf"\[TOOL_CALLS\]{NAME}\[ARGS\]",
    habits=tuple(f"[TOOL_CALLS]{name}[ARGS]" for name in tool_list.SCHEMAS),
)
DEEPSEEK_V3 = _deepseek(f"function<｜tool▁sep｜>{NAME}\n```json")
DEEPSEEK_V31 = _deepseek(f"{NAME}<｜tool▁sep｜>")
DEEPSEEK_V32 = _dsml("｜DSML｜", "function_calls")
DEEPSEEK_V4 = _dsml("｜DSML｜", "tool_calls")
DEEPSEEK_V41 = _dsml("｜DSML｜ ", "calls")
MINIMAX = _invoke("minimax:tool_call")
ERNIE = _invoke("ernie:tool_call")
GLM = Family(
    "<tool_call>",
    "<tool_call>" + NAME,
    added=(*TOOL_CALL, "<arg_key>", "</arg_key>", "<arg_value>", "</arg_value>"),
    parameter=rf"<arg_key>\s*(?P<key>.*?)\s*</arg_key>{SPACE}<arg_value>(?P<value>.*?)</arg_value>",
    closers=("</arg_key>", "</arg_value>"),
)
HUNYUAN = dataclasses.replace(
    GLM,
    opening="<tool_calls>",
    added=(*GLM.added, "<tool_calls>", "</tool_calls>"),
    closers=("</arg_value></tool_call>",),
    words=tuple(
        f"</arg_value><arg_key>{key}</arg_key><arg_value>"
        for schema in tool_list.SCHEMAS.values()
        for key in schema["required"][1:] * 4
    ),
)
QWEN = Family(
    "<tool_call>\n<function=",
    f"<function={NAME}>",
    added=TOOL_CALL,
    parameter="<parameter=(?P<key>[^>]*)>\n?(?P<value>.*?)\n?</parameter>",
    closers=(">", "</parameter>", "\n</parameter>"),
)
QWEN_LINES = dataclasses.replace(
    QWEN,
    parameter="<parameter=(?P<key>[^>]*)>\n(?P<value>.*?)\n</parameter>\n",
    closers=(">", "\n</parameter>\n"),
)
MIMO = dataclasses.replace(QWEN, opening="<tool_call>", parameter=QWEN.parameter.replace("\n?", ""))
KIMI_K2 = Family(
    "<|tool_calls_section_begin|>",
    rf"functions\.{NAME}:\d+<\|tool_call_argument_begin\|>",
    added=_bars(
        "tool_calls_section_begin tool_calls_section_end "
        "tool_call_begin tool_call_argument_begin tool_call_end"
    ),
)
KIMI_K3 = Family(
    "<|open|>tools<|sep|>",
    rf'call tool="{NAME}" index="\d+"<\|sep\|>',
    controls=_bars("open close sep end_of_msg"),
    parameter=r'<\|open\|>argument key="(?P<key>[^"]*)" type="(?:(?P<string>string)|(?P<json>\w+))"'
    r"<\|sep\|>(?P<value>.*?)<\|close\|>argument<\|sep\|>",
    closers=("<|close|>argument<|sep|>", "<|close|>response<|sep|>"),
    habits=('<|open|>argument key="extra" type="string"<|sep|>',),
    escapes_keys=True,
)
HARMONY = Family(
    "<|end|><|start|>assistant",
    rf"to=functions\.{NAME}.*?<\|message\|>",
    controls=_bars("start end channel constrain message call return"),
    closers=("<|end|>",),
)
BEAM = dataclasses.replace(
    HARMONY,
    head=r" to=(?P<name>[^\s<]+).*?<\|message\|>",
    parameter='<rfl:parameter name="(?P<key>[^"]*)">\n(?P<value>.*?)\n'
    "(?:</rfl:parameter>|(?=<rfl:parameter name=))",
    closers=("<|end|>", "\n</rfl:parameter>"),
)
COHERE = Family(
    "<|START_ACTION|>",
    rf'"tool_name"{SPACE}:{SPACE}"{NAME}"{SPACE},{SPACE}"parameters"{SPACE}:',
    controls=_bars(
        "START_ACTION END_ACTION START_THINKING END_THINKING START_RESPONSE END_RESPONSE"
    ),
    habits=tuple(
        f'{{"tool_call_id":"0","tool_name":"{name}","parameters":' for name in tool_list.SCHEMAS
    ),
)
PLAMO = Family(
    "<|plamo:begin_tool_requests:plamo|>",
    rf"begin_tool_name:plamo\|>{NAME}.*?<\|plamo:msg\|>",
    controls=(
        *(
            f"<|plamo:{side}_tool_{part}:plamo|>"
            for side in ("begin", "end")
            for part in ("requests", "request", "name", "arguments")
        ),
        *_bars("plamo:constrain plamo:msg plamo:tag"),
    ),
)
ERGO = _json("<ctrl3>", controls=tuple(f"<ctrl{number}>" for number in (0, 1, 2, 3, 4, 100)))
INKLING = Family(
    "<|message_model|>search<|content_invoke_tool_json|>",
    rf'tool_json\|>\{{"name":"{NAME}","args":',
    controls=_bars(
        "message_model content_text content_thinking content_invoke_tool_json content_xml "
        "end_message"
    ),
    closers=("<|end_message|>",),
)

# What a checkpoint of Beam tells an engine about its output.
BEAM_TEMPLATE = {
    "start_anchor_pattern": re.escape("<|start|>assistant"),
    "fields": {
        "thinking": {"open": "<|channel|>analysis<|message|>", "close": BEAM.opening},
        "content": {"open": "<|channel|>final<|message|>", "close": ["<|return|>", "<|end|>"]},
        "tool_calls": {
            "open_pattern": r" to=(?P<name>[^\s<]+)"
            r"<\|channel\|>analysis <\|constrain\|>xml<\|message\|>",
            "close": [BEAM.opening, "<|call|>"],
            "repeats": True,
            "content": "xml-inline",
            "content_args": {
                "tag_pattern": r'<rfl:parameter name="(?P<key>[^"]+)">\n'
                r"(?P<value>.*?)\n</rfl:parameter>",
                "value_parser": {"name": "text", "args": {"strip": False}},
            },
            "transform": {
                "type": "function",
                "function": {"name": "{name}", "arguments": "{content}"},
            },
        },
    },
}
