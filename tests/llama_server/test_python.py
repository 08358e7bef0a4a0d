"""guideway.llama_cpp, in llama-cpp-python and through Outlines."""

import json
import re
from pathlib import Path

import jsonschema
import llama_cpp
import numpy
import outlines
import pytest
from cases import ADA, BEYOND_GBNF, PERSON, TOOLS, response_format
from llama_cpp.llama_speculative import LlamaPromptLookupDecoding

import guideway
from guideway.llama_cpp import Llama

CHAT = [{"role": "user", "content": ADA}]
SMALL = {"verbose": False, "n_threads": 1, "n_threads_batch": 1}


@pytest.fixture(scope="module")
def llama(smollm2):
    return Llama(str(smollm2), **SMALL)


def text_of(completion):
    return completion["choices"][0]["text"]


def content(reply):
    return reply["choices"][0]["message"]["content"]


def test_a_constraint_is_a_grammar(llama):
    constraint = llama.compiler.json_schema(PERSON)
    for _ in range(2):
        reply = llama.create_chat_completion(CHAT, grammar=constraint, temperature=0)
        assert json.loads(content(reply)) == {"name": "Ada", "age": 36}
        assert reply["choices"][0]["finish_reason"] == "stop"


@pytest.mark.parametrize("name", ["multipleOf", "uniqueItems", "escapes"])
def test_a_response_format_is_guideways(llama, name):
    schema = BEYOND_GBNF[name]
    for form in response_format(schema), {"type": "json_object", "schema": schema}:
        reply = llama.create_chat_completion(CHAT, response_format=form, seed=1)
        jsonschema.validate(json.loads(content(reply)), schema)


def test_a_stream(llama):
    pieces = [text_of(c) for c in llama(ADA, grammar=llama.compiler.regex(r"\d{5}"), stream=True)]
    assert len(pieces) > 5
    assert re.fullmatch(r"\d{5}", "".join(pieces))


def test_a_matcher_brings_a_budget_and_may_be_used_again(llama):
    matcher = guideway.Matcher(llama.compiler.regex(r"([a-z]+ )+end\."), max_tokens=8)
    for seed in range(2):
        completion = llama("Once upon a time,", grammar=matcher, max_tokens=8, seed=seed)
        assert text_of(completion).endswith(" end.")
        assert matcher.shortened_at() is not None


def test_other_grammars_and_plain_calls_are_untouched(llama):
    grammar = llama_cpp.LlamaGrammar.from_string('root ::= "own"')
    assert text_of(llama(ADA, grammar=grammar)) == "own"
    assert text_of(llama("Count to ten: 1,", max_tokens=3, temperature=0)) == " 2,"


def test_a_logit_bias_and_a_processor_work_beside_the_constraint(llama):
    constraint = llama.compiler.choice(["x", "y"])
    for letter in "xy":
        (token,) = llama.tokenize(letter.encode(), add_bos=False)
        assert text_of(llama(ADA, grammar=constraint, logit_bias={token: 50, 500: 99})) == letter
        favour = llama_cpp.LogitsProcessorList(
            [lambda _, logits, token=token: logits + 50 * (numpy.arange(len(logits)) == token)]
        )
        assert text_of(llama(ADA, grammar=constraint, logits_processor=favour)) == letter


def test_drafts_change_nothing(llama, smollm2):
    drafting = Llama(
        str(smollm2), draft_model=LlamaPromptLookupDecoding(num_pred_tokens=4), **SMALL
    )
    prompt = "id=12;id=12;id=12;id=12;"
    pattern = "(id=1[3-9];){3}"
    text = text_of(drafting(prompt, grammar=drafting.compiler.regex(pattern), max_tokens=30))
    assert re.fullmatch(pattern, text)


@pytest.mark.parametrize("stream", [False, True])
def test_a_failed_step_reaches_the_caller(llama, stream):
    constraint = guideway.Compiler(llama.compiler.vocabulary, step_work=1).json()
    with pytest.raises(guideway.Error, match="step_work"):
        list(llama.create_chat_completion(CHAT, grammar=constraint, stream=stream))
    assert text_of(llama(ADA, grammar=llama.compiler.literal("next"))) == "next"


def test_a_processors_exception_reaches_the_caller(llama):
    def fail(input_ids, logits):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        llama(ADA, grammar=llama.compiler.json(), logits_processor=[fail])


def test_a_ban_on_every_allowed_token_is_an_error(llama):
    (token,) = llama.tokenize(b"x", add_bos=False)
    with pytest.raises(RuntimeError, match="rule out every token"):
        llama(ADA, grammar=llama.compiler.literal("x"), logit_bias={token: -numpy.inf})


def test_options_that_would_drop_the_constraint_are_refused(llama):
    options = {"messages": CHAT, "grammar": llama.compiler.json()}
    with pytest.raises(ValueError, match="not both"):
        llama.create_chat_completion(response_format={"type": "json_object"}, **options)
    with pytest.raises(ValueError, match="named tool"):
        llama.create_chat_completion(tools=TOOLS, tool_choice=TOOLS[0], **options)


def test_no_space_leads_on_a_sentencepiece_vocabulary(random_llama2):
    llama = Llama(str(random_llama2), **SMALL)
    (space_yes,) = llama.tokenize(b"yes", add_bos=False)
    bias = {space_yes: 100}
    assert text_of(llama("Well?", logit_bias=bias, max_tokens=1)) == " yes"
    assert text_of(llama("Well?", logit_bias=bias, grammar=llama.compiler.literal("yes"))) == "yes"


def test_outlines_streams_and_passes_a_failure_on(llama):
    model = outlines.from_llamacpp(llama)
    pieces = model.stream(ADA, grammar=llama.compiler.regex(r"\d{5}"))
    assert re.fullmatch(r"\d{5}", "".join(pieces))
    with pytest.raises(guideway.Error, match="step_work"):
        model(ADA, grammar=guideway.Compiler(llama.compiler.vocabulary, step_work=1).json())


def test_the_documented_examples(smollm2, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/engines.md").read_text()
    sections = page[page.index("## llama-cpp-python") : page.index("## Transformers")]
    (tmp_path / "model.gguf").symlink_to(smollm2)
    monkeypatch.chdir(tmp_path)
    names = {}
    for source in re.findall(r"^```python\n(.*?)^```$", sections, re.DOTALL | re.MULTILINE):
        exec(source, names)
    assert names["person"].name
    assert names["answer"] in ("Yes", "No")
