"""Generator, mostly on tiny models with random weights. Nothing is downloaded."""

import json
import re
import subprocess
import sys
import threading
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Literal

import pydantic
import pytest
from models import DATA, needs_data

import guideway

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

from tiny_models import EOS, PAD, tiny_bart, tiny_model, tiny_t5, tiny_tokenizer  # noqa: E402

from guideway.transformers import Generator, LogitsProcessor  # noqa: E402

# torch and Transformers warn about each other.
pytestmark = pytest.mark.filterwarnings("ignore")

PATTERN = r"(ab|c[0-9]{2}|ca){2,5}=[xy]{1,4}"
PROMPTS = ["a", "a longer prompt", "c1", "ab=x", "zzzz"]
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Ticket(pydantic.BaseModel):
    kind: Literal["bug", "idea"]
    note: str


class Spy:
    """A logits processor that keeps the ids of each step."""

    def __init__(self):
        self.steps = []

    def __call__(self, input_ids, scores):
        self.steps.append(input_ids.tolist())
        return scores


@pytest.fixture
def generate():
    """Its tokenizer has no pad token, and would pad on the right."""
    return Generator(tiny_model(), tiny_tokenizer())


@pytest.fixture
def pattern(generate):
    return generate.compiler.regex(PATTERN)


def prompt_seen(generate, prompt, output=None, **options):
    spy = Spy()
    generate(prompt, output or generate.compiler.literal("x"), logits_processor=[spy], **options)
    return generate.tokenizer.decode(spy.steps[0][0])


def test_the_value_follows_the_kind_of_output(generate, pattern):
    result = generate("a", Ticket, max_tokens=40)
    assert result.value == Ticket.model_validate_json(result.text)
    assert generate.tokenizer.decode(result.tokens) == result.text
    result = generate("a", Ticket.model_json_schema(), max_tokens=40)
    assert result.value == json.loads(result.text)
    pair = generate("a", tuple[bool, Ticket], max_tokens=50).value
    assert [type(item) for item in pair] == [bool, Ticket]
    result = generate("a", pattern)
    assert result.value == result.text
    assert re.fullmatch(PATTERN, result.text)


def test_a_validator_that_refuses_raises(generate):
    class Never(pydantic.BaseModel):
        @pydantic.model_validator(mode="after")
        def refuse(self):
            raise ValueError("never")

    with pytest.raises(pydantic.ValidationError, match="never"):
        generate("a", Never, max_tokens=8)


@pytest.mark.parametrize("options", [{}, {"num_beams": 3}, {"prompt_lookup_num_tokens": 3}])
def test_an_output_that_the_budget_changed_says_so(generate, pattern, options):
    roomy = generate("q", pattern, **options)
    assert not roomy.shortened
    tight = [generate("q", pattern, max_tokens=budget, **options) for budget in range(5, 9)]
    assert any(result.text != roomy.text for result in tight)
    for budget, result in enumerate(tight, start=5):
        assert re.fullmatch(PATTERN, result.text)
        assert len(result.tokens) < budget
        assert result.shortened or result.text == roomy.text
    with pytest.raises(guideway.Error, match="is enough"):
        generate("q", pattern, max_tokens=2)


def test_the_default_budget_fits_the_context():
    generate = Generator(tiny_model(n_positions=32), tiny_tokenizer())
    digits = generate.compiler.regex("[0-9]{3,}x")
    eager = {"sequence_bias": [[[generate.tokenizer.encode("7")[0]], 100.0]]}
    results = generate.batch(["?", "?" * 25], digits, **eager)
    assert [(len(each.tokens), each.shortened) for each in results] == [(15, True), (6, True)]
    with pytest.raises(ValueError, match="the model takes 32"):
        generate("?" * 32, digits)


@pytest.mark.parametrize("make_model", [tiny_model, tiny_t5, tiny_bart])
@pytest.mark.parametrize("options", [{}, {"num_beams": 3}])
def test_a_batch_gives_what_each_prompt_gives_alone(make_model, options):
    generate = Generator(make_model(), tiny_tokenizer())
    outputs = [generate.compiler.regex(PATTERN)] * 4 + [bool]
    prefixes = ["", "c12c", "", "a", ""]
    options = {"max_tokens": 14, **options}
    results = generate.batch(PROMPTS, outputs, prefix=prefixes, batch_size=3, **options)
    for prompt, output, prefix, result in zip(PROMPTS, outputs, prefixes, results, strict=True):
        assert result == generate(prompt, output, prefix=prefix, **options)
        assert result.text.startswith(prefix)
    assert (generate.tokenizer.pad_token, generate.tokenizer.padding_side) == (None, "right")
    assert generate.batch([], bool) == []


def test_samples_differ_and_drafts_change_nothing(generate, pattern):
    samples = generate.batch(["a"] * 8, pattern, do_sample=True, temperature=5.0)
    assert len({result.text for result in samples}) > 3
    assert generate("a", pattern, assistant_model=tiny_model(1)) == generate("a", pattern)


def test_a_forced_bos_starts_the_decoder():
    generate = Generator(tiny_bart(), tiny_tokenizer())
    generate.model.generation_config.forced_bos_token_id = PAD
    assert prompt_seen(generate, "a") == "<eos><pad>"


def test_a_prefix_is_healed(generate, pattern):
    assert prompt_seen(generate, "? ", pattern, prefix="c12a") == "? c12"
    assert prompt_seen(generate, "? ", pattern, prefix="abc1") == "? abc1"
    # The prompt's own end is neither taken for the prefix nor backed off.
    assert prompt_seen(generate, "? a", pattern, prefix="a") == "? a"
    assert generate("? a", pattern, prefix="a").text.startswith("ab")
    result = generate("?", Ticket, prefix='{"kind": "idea", "note": "é', max_tokens=8)
    assert (result.value.kind, result.value.note[0]) == ("idea", "é")
    assert generate("?", bool, prefix="false").value is False


def test_a_prefix_that_does_not_fit_says_where(generate):
    with pytest.raises(guideway.Error, match="does not fit") as caught:
        generate.stream("?", Ticket, prefix='{\n"kind": "x')
    assert (caught.value.line, caught.value.column) == (2, 10)


def test_a_prefix_that_the_tokenizer_would_alter_is_written_by_the_model():
    tokenizer = tiny_tokenizer()
    tokenizer.backend_tokenizer.normalizer = tokenizers.normalizers.Lowercase()
    generate = Generator(tiny_model(), tokenizer)
    assert generate("?", generate.compiler.regex("[A-Za-z]{3}"), prefix="QR").text[:2] == "QR"


def test_prompts_for_a_chat_model():
    tokenizer = tiny_tokenizer(chat=True, bos_token="<pad>", add_bos_token=True)
    assert tokenizer.encode("a")[0] == PAD
    generate = Generator(tiny_model(), tokenizer)
    user, turn = {"role": "user", "content": "hi"}, "[user]hi\n[assistant]"
    assert prompt_seen(generate, "hi") == prompt_seen(generate, [user]) == f"<pad>{turn}"
    assert prompt_seen(generate, "hi", raw=True) == "<pad>hi"
    assert prompt_seen(generate, "<pad>hi", raw=True) == "<pad>hi"
    options = {"tools": [{"name": "f"}], "chat_template_kwargs": {"note": "!"}}
    assert prompt_seen(generate, "hi", **options) == f"<pad>!f;{turn}"

    started, words = (
        [user, {"role": "assistant", "content": "x "}],
        generate.compiler.literal("x y"),
    )
    assert prompt_seen(generate, started, words) == f"<pad>{turn}x "
    assert generate(started, words).text == "x y"
    with pytest.raises(ValueError, match="no other prefix"):
        generate(started, words, prefix="x")


def test_mistakes_are_named(generate, pattern, compiler):
    for call, kind, message in [
        (lambda: generate(["a", "b"], pattern), TypeError, r"use batch\(\)"),
        (lambda: generate([], pattern), TypeError, "list of messages"),
        (lambda: generate("", pattern), ValueError, "prompt is empty"),
        (lambda: generate("a", 3), TypeError, "a schema is"),
        (lambda: generate("a", compiler.literal("a")), ValueError, "another vocabulary"),
        (lambda: generate("a", pattern, tools=[]), ValueError, "tools needs a chat template"),
        (lambda: generate([{"role": "user"}], pattern, raw=True), ValueError, "takes a str"),
        (lambda: generate("a", pattern, max_tokens=9, max_new_tokens=8), ValueError, "give one"),
        (lambda: generate("a", pattern, temprature=1), ValueError, "temprature"),
        (lambda: generate.batch("ab", pattern), TypeError, "list of prompts"),
        (lambda: generate.batch(["a"], pattern, prefix=["", ""]), ValueError, "2 prefixes"),
        (lambda: generate.batch(["a"], pattern, batch_size=0), ValueError, "batch_size"),
        (lambda: generate.stream("a", pattern, streamer=object()), ValueError, "streamer"),
    ]:
        with pytest.raises(kind, match=message):
            call()


CONFLICTS = {
    "max_length": 3,
    "min_length": 90,
    "min_new_tokens": 90,
    "max_time": 1e-9,
    "stop_strings": ["="],
    "forced_eos_token_id": PAD,
    "token_healing": True,
    "num_return_sequences": 2,
    "return_dict_in_generate": True,
}


def test_options_that_conflict_are_refused(generate, pattern):
    for name, value in {**CONFLICTS, "cache_implementation": "paged"}.items():
        with pytest.raises(ValueError, match=name):
            generate("a", pattern, **{name: value})


def test_options_that_conflict_are_turned_off_in_a_config(generate, pattern):
    expected, short = generate("a", pattern), generate("a", pattern, max_tokens=5)
    assert short == generate("a", pattern, max_new_tokens=5) != expected
    config = transformers.GenerationConfig(max_new_tokens=5)
    vars(config).update(CONFLICTS)
    assert generate("a", pattern, generation_config=config) == short
    own = generate.model.generation_config
    vars(own).update(CONFLICTS, max_new_tokens=2, no_repeat_ngram_size=1, do_sample=True, top_k=1)
    before = own.to_dict()
    assert generate("a", pattern) == expected
    assert own.to_dict() == before


def test_stop_tokens():
    generate = Generator(tiny_model(eos_token_id=PAD), tiny_tokenizer())
    assert generate.compiler.vocabulary.eos_token_ids == [EOS, PAD]
    assert generate("a", bool, eos_token_id=EOS).value in (True, False)
    unset = Generator(tiny_model(eos_token_id=None, pad_token_id=None), tiny_tokenizer())
    assert [type(each.value) for each in unset.batch(["a", "bcd"], bool)] == [bool, bool]


@pytest.mark.parametrize("make_model", [tiny_model, tiny_t5])
@pytest.mark.parametrize("options", [{}, {"prompt_lookup_num_tokens": 3}])
def test_a_stream_gives_whole_characters_and_the_same_result(make_model, options):
    generate = Generator(make_model(), tiny_tokenizer())
    text = generate.compiler.regex("[é€😀]{6}")
    stream = generate.stream("€€€", text, prefix="é", **options)
    pieces = list(stream)
    assert len(pieces) > 2
    assert all(re.fullmatch("[é€😀]+", piece) for piece in pieces)
    assert "".join(pieces) == stream.result.text
    assert stream.result == generate("€€€", text, prefix="é")
    assert generate.stream("€€€", text, prefix="é").result == stream.result


def test_a_stream_runs_only_for_its_consumer(generate):
    digits, spy, threads = generate.compiler.regex("[0-9]{50}"), Spy(), threading.active_count()
    with generate.stream("a", digits, logits_processor=[spy]) as stream:
        assert spy.steps == []
        assert len(next(stream) + next(stream)) == 2
        assert len(generate("b", digits).text) == 50
    assert (len(spy.steps), threading.active_count()) == (2, threads)
    with pytest.raises(RuntimeError, match="before the output was finished"):
        _ = stream.result
    for _ in generate.stream("a", digits, logits_processor=[spy]):
        break
    assert (len(spy.steps), threading.active_count()) == (3, threads)


def test_an_open_stream_lets_the_program_end():
    code = (
        "from tiny_models import *; from guideway.transformers import Generator;"
        "stream = Generator(tiny_model(), tiny_tokenizer()).stream('a', str); next(stream)"
    )
    ended = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, timeout=300)
    assert ended.returncode == 0


def test_errors_reach_a_streams_consumer(generate):
    stream = generate.stream("a", generate.compiler.literal("xyx"), no_repeat_ngram_size=1)
    assert next(stream) + next(stream) == "xy"
    with pytest.raises(RuntimeError, match="already ruled out"):
        next(stream)
    with pytest.raises(ValueError, match="beam search"):
        list(generate.stream("a", bool, num_beams=2))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_model_on_a_gpu(generate, pattern):
    expected = generate.batch(PROMPTS, pattern)
    generate.model.to("cuda")
    assert generate.batch(PROMPTS, pattern) == expected
    assert generate.stream(PROMPTS[0], pattern).result == expected[0]


def with_tokenizer(tokenizer):
    return Generator(tiny_model(vocab_size=len(tokenizer), eos_token_id=None), tokenizer)


@needs_data
def test_sentencepieces_leading_space():
    generate = with_tokenizer(
        transformers.AutoTokenizer.from_pretrained(f"{DATA}/tokenizers/llama2")
    )
    assert generate.compiler.vocabulary.strips_leading_space
    for text in ["hello there", " hello there", "\nhello"]:
        for prefix in ["", text[:1], text[:3], text[:-2], text]:
            stream = generate.stream("Say:", generate.compiler.literal(text), prefix=prefix)
            assert "".join(stream) == text == generate.tokenizer.decode(stream.result.tokens)


@pytest.mark.parametrize("prefix", ["", "<tool_call>"])
def test_text_and_tokens_keep_a_formats_control_tokens(prefix):
    tokenizer = tiny_tokenizer(extra_special_tokens=["<tool_call>", "</tool_call>"])
    generate = Generator(tiny_model(), tokenizer)
    compiler, tools = generate.compiler, [{"name": "look_up"}]
    turn = compiler.tools(tools, "hermes", tool_choice="required", parallel=False, thinking="off")
    result = generate("a", turn, prefix=prefix, max_tokens=60)
    assert compiler.vocabulary.is_control(result.tokens[0])
    reply = compiler.read_reply(result.text, tools, "hermes")
    assert [call.name for call in reply.calls] == ["look_up"]
    assert reply == compiler.read_reply(result.tokens, tools, "hermes")


def test_a_tekken_tokenizer():
    data = Path(pytest.importorskip("mistral_common").__file__).parent / "data"
    tokenizer = transformers.MistralCommonBackend(tokenizer_path=data / "tekken_240911.json")
    generate = with_tokenizer(tokenizer)
    assert "[INST]hi[/INST]" in prompt_seen(generate, "hi")
    assert generate("hi", generate.compiler.choice(["über", "oben"]), prefix="ü").text == "über"


@pytest.fixture(scope="module")
def smol():
    try:
        model = transformers.AutoModelForCausalLM.from_pretrained(
            SMOL, dtype="float32", local_files_only=True
        )
    except OSError:
        pytest.skip(f"{SMOL} is not in the cache")
    return Generator(model, transformers.AutoTokenizer.from_pretrained(SMOL, local_files_only=True))


def test_a_real_model_finishes_a_word_that_the_prefix_starts(smol):
    word = smol.compiler.regex("The capital of France is [A-Za-z]+")
    result = smol("What is the capital of France?", word, prefix="The capital of France is Pa",
                  max_tokens=2)  # fmt: skip
    assert result.text.endswith(" Paris")


def test_a_real_pipeline_over_several_prompts(smol):
    pipeline = transformers.pipeline("text-generation", smol.model, tokenizer=smol.tokenizer)
    processor = LogitsProcessor(smol.compiler.regex("[0-9]-[a-c]"))
    prompts = ["Hi", "Hi there", "Item 1", "Item 10"]
    outputs = pipeline(prompts, logits_processor=[processor], return_full_text=False)
    assert all(re.fullmatch("[0-9]-[a-c]", each[0]["generated_text"]) for each in outputs)


def test_the_manuals_examples(smol, monkeypatch, capsys):
    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", lambda _: smol.model)
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", lambda _: smol.tokenizer)
    page = (Path(__file__).parents[2] / "docs" / "engines.md").read_text(encoding="utf-8")
    page = page[page.index("## Transformers") :]
    names = {"__name__": "manual"}
    for block in re.findall(r"^```python\n(.*?)^```$", page, re.DOTALL | re.MULTILINE):
        exec(block, names)
    assert capsys.readouterr().out.count("name='Ada' age=36") == 2


def passes_of(generate, call):
    """What the call gives, and how many times it ran the model's last layer."""
    passes = []
    with generate.model.get_output_embeddings().register_forward_hook(lambda *_: passes.append(1)):
        return call(), len(passes)


def tiny_lm(kind, **options):
    torch.manual_seed(0)
    sizes = {"vocab_size": 320, "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2}
    config = transformers.AutoConfig.for_model(kind, eos_token_id=EOS, **sizes, **options)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


HEADS = {"num_attention_heads": 2, "num_key_value_heads": 2}


@pytest.mark.parametrize(
    ("make", "drafts"),
    [
        (tiny_model, True),
        (tiny_t5, True),
        (tiny_bart, True),
        (lambda: tiny_lm("gemma3_text", sliding_window=4, head_dim=8, **HEADS), True),
        (lambda: tiny_lm("lfm2", layer_types=["conv", "full_attention"], **HEADS), False),
        (lambda: tiny_lm("mamba"), False),
    ],
)
def test_drafts_save_passes_and_change_no_greedy_output(make, drafts):
    generate = Generator(make(), tiny_tokenizer())
    attributes = set(vars(generate.model))
    for prompt in PROMPTS:
        plain, slow = passes_of(
            generate, partial(generate, prompt, Ticket, max_tokens=60, max_draft=0)
        )
        drafted, quick = passes_of(generate, partial(generate, prompt, Ticket, max_tokens=60))
        assert drafted.tokens == plain.tokens
        assert (quick < slow) == drafts
    assert set(vars(generate.model)) == attributes


def test_sampling_keeps_its_distribution_under_drafts(generate):
    texts, count = ["xcd", "xce", "xde", "xdf", "xff", "xfg"], 600
    constraint = generate.compiler.choice(texts)
    assert len(guideway.Matcher(constraint).propose(9, 0)) == 3
    expected = {}
    for text in texts:
        ids = generate.tokenizer.encode("a" + text)
        with torch.no_grad():
            logits = generate.model(torch.tensor([ids])).logits[0] / 2
        expected[text] = 1.0
        for i in (1, 2):
            rivals = list({t[i] for t in texts if t.startswith(text[:i])})
            chances = logits[i, generate.tokenizer.convert_tokens_to_ids(rivals)].softmax(0)
            expected[text] *= chances[rivals.index(text[i])].item()
    torch.manual_seed(1)
    options = {"do_sample": True, "top_k": 0, "temperature": 2.0, "min_chance": 0}
    seen = Counter(generate("a", constraint, **options).text for _ in range(count))
    chi_squared = sum((seen[t] - count * p) ** 2 / (count * p) for t, p in expected.items())
    assert chi_squared < 20.5  # One time in a thousand, with five degrees of freedom.
