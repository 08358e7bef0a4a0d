"""Transformers' own generate(), on tiny models with random weights. Nothing is downloaded."""

import json
import random
import re

import pytest

import guideway

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from tiny_models import EOS, PAD, WIDTH, tiny_model, tiny_t5, tiny_tokenizer  # noqa: E402

from guideway.transformers import LogitsProcessor  # noqa: E402

# torch and Transformers warn about each other.
pytestmark = pytest.mark.filterwarnings("ignore")

PATTERN = r"(ab|c[0-9]{2}|ca)+=[xy]{1,4}"
BUDGET = 12
METHODS = ["greedy", "samples", "beams", "assistant", "lookup"]
# Transformers drafts for one prompt at a time.
PIPELINES = [(method, 1) for method in METHODS] + [(m, n) for m in METHODS[:3] for n in (2, 4)]


@pytest.fixture(scope="module")
def tokenizer():
    return tiny_tokenizer(pad_token="<pad>", padding_side="left")


@pytest.fixture(scope="module")
def model():
    return tiny_model(0)


@pytest.fixture(scope="module")
def constraint(tokenizer):
    return guideway.Compiler(guideway.Vocabulary.from_transformers(tokenizer)).regex(PATTERN)


@pytest.fixture
def processor(constraint):
    return LogitsProcessor(constraint, max_tokens=BUDGET)


@pytest.fixture
def generate(tokenizer, model, processor):
    """The texts that follow the prompts. Each must have finished, and must match."""

    def run(prompts, processor=processor, model=model, **options):
        inputs = tokenizer(prompts, padding=True, return_tensors="pt").to(model.device)
        ids = model.generate(
            inputs.input_ids,
            attention_mask=inputs.attention_mask,
            logits_processor=[processor],
            max_new_tokens=BUDGET,
            **options,
        )
        rows = ids[:, inputs.input_ids.shape[1] :].tolist()
        texts = [tokenizer.decode(row[: row.index(EOS)]) for row in rows]
        assert all(re.fullmatch(PATTERN, text) for text in texts), texts
        return texts

    torch.manual_seed(0)
    return run


def options_for(method):
    return {
        "greedy": {},
        "samples": {"do_sample": True, "num_return_sequences": 2},
        "beams": {"num_beams": 4, "num_return_sequences": 2},
        "assistant": {"assistant_model": tiny_model(1)},
        "lookup": {"prompt_lookup_num_tokens": 3},
    }[method]


def replayed(constraint, prompt_length):
    """The oracle: a new matcher for each row of each call, asked about every token."""

    def process(input_ids, scores):
        result = torch.full_like(scores, -torch.inf)
        for row, output in enumerate(input_ids[:, prompt_length:].tolist()):
            matcher = guideway.Matcher(constraint, max_tokens=BUDGET)
            size = constraint.vocabulary.size
            if all(t < size and matcher.accept(t) for t in output) and not matcher.is_finished():
                allowed = [token for token in range(size) if matcher.allows(token)]
                result[row, allowed] = scores[row, allowed]
            else:
                result[row, EOS] = 0
        return result

    return process


def test_the_vocabulary(tokenizer, model):
    plain = guideway.Vocabulary.from_transformers(tokenizer)
    assert (plain.size, plain.eos_token_ids) == (len(tokenizer), [EOS])
    assert plain.is_control(PAD)
    assert plain.token_bytes(tokenizer.encode(" ")[0]) == b" "
    assert guideway.Vocabulary.from_transformers(tokenizer, model).size == WIDTH

    other = tiny_model(1)
    other.generation_config.eos_token_id = [PAD, 5]
    assert guideway.Vocabulary.from_transformers(tokenizer, other).eos_token_ids == [PAD, 5]
    given = guideway.Vocabulary.from_transformers(tokenizer, other, eos_token_ids=[7], size=300)
    assert (given.size, given.eos_token_ids) == (300, [7])
    with pytest.raises(TypeError, match="not str"):
        guideway.Vocabulary.from_transformers("gpt2")


def test_a_padded_batch_gives_what_each_prompt_gives_alone(generate):
    prompts = ["a", "a longer prompt", "c1", "ab=x", "zzzz"]
    texts = generate(prompts)
    assert len(set(texts)) > 1
    assert texts == [generate([prompt])[0] for prompt in prompts]


def test_sampled_rows_finish_at_different_times(generate):
    texts = generate(["a", "bcd"], do_sample=True, num_return_sequences=20)
    assert len({len(text) for text in texts}) > 3


@pytest.mark.parametrize("do_sample", [False, True])
def test_beam_search(generate, constraint, do_sample):
    options = {"num_beams": 6, "num_return_sequences": 4, "do_sample": do_sample}
    texts = generate(["z", "1234"], **options)
    torch.manual_seed(0)
    assert texts == generate(["z", "1234"], replayed(constraint, 4), **options)


@pytest.mark.parametrize("prompt", ["q", "ab=zab!c12=xab", "c9 ca=y ab"])
def test_drafts_do_not_change_the_output(generate, prompt):
    expected = generate([prompt])
    assistant = tiny_model(1)
    assistant.generation_config.assistant_confidence_threshold = 0
    assert generate([prompt], assistant_model=assistant) == expected
    assert generate([prompt], prompt_lookup_num_tokens=4) == expected


def test_reuse_on_a_prompt_that_goes_on_from_the_last_output(generate):
    first = "hello" + generate(["hello"])[0]
    generate([first + "<eos>more"])
    generate(["hello"])
    generate(["helloab!"])


@pytest.mark.parametrize("method", METHODS)
def test_reuse_gives_what_a_new_processor_gives(generate, constraint, method):
    options = options_for(method)
    output = generate(["hi"])[0]
    goes_on = [f"hi{output}"[:size] for size in range(3, len(output) + 3)]
    for prompt in ["hi", "hi", *goes_on, f"hi{output}<eos>", "hi", "hi!", "hi!!"]:
        torch.manual_seed(0)
        expected = generate([prompt], LogitsProcessor(constraint, max_tokens=BUDGET), **options)
        torch.manual_seed(0)
        assert generate([prompt], **options) == expected


def test_reuse_on_the_very_ids_that_the_last_call_returned(model, tokenizer, processor):
    options = {"logits_processor": [processor], "generation_config": model.generation_config}
    ids = model.generate(torch.tensor([[9]]), max_new_tokens=1, **options)
    output = model.generate(ids, max_new_tokens=BUDGET, **options)
    assert re.fullmatch(PATTERN, tokenizer.decode(output[0, 2:-1]))


def test_reset_tells_a_prompt_from_a_step_in_a_loop_of_ones_own(processor):
    first = processor(torch.tensor([[9]]), torch.zeros(1, WIDTH))
    processor.reset()
    assert torch.equal(processor(torch.tensor([[9, 9]]), torch.zeros(1, WIDTH)), first)


def piped(model, tokenizer, prompts, processor, **options):
    """For each prompt, what a pipeline returns."""
    pipeline = transformers.pipeline("text-generation", model, tokenizer=tokenizer, device="cpu")
    options = {"do_sample": False, "max_new_tokens": BUDGET, **options}
    records = pipeline(prompts, logits_processor=[processor], **options)
    return [[record["generated_text"] for record in each] for each in records]


@pytest.mark.parametrize(("method", "batch_size"), PIPELINES)
def test_a_pipeline_over_prompts_that_extend_one_another(
    model, tokenizer, processor, method, batch_size
):
    prompts = ["H", "H", "Hi", "Hi", "Hia", "Hic", "Hic1", "Hic1!"]
    options = {"batch_size": batch_size, "return_full_text": False, **options_for(method)}
    texts = sum(piped(model, tokenizer, prompts, processor, **options), [])
    assert len(texts) >= len(prompts)
    assert [text for text in texts if not re.fullmatch(PATTERN, text)] == []


@pytest.mark.parametrize(("method", "batch_size"), PIPELINES)
@pytest.mark.parametrize("prefix", ["x ", ["x ", "x x1", "x", "x x"]])
def test_a_pipeline_continues_a_final_message(model, tokenizer, prefix, method, batch_size):
    pattern = "x x[0-9]{2}"
    constraint = guideway.Compiler(guideway.Vocabulary.from_transformers(tokenizer)).regex(pattern)
    prefixes = [prefix] * 4 if isinstance(prefix, str) else prefix
    chats = [
        [{"role": "user", "content": "?" * size}, {"role": "assistant", "content": each}]
        for size, each in enumerate(prefixes)
    ]
    processor = LogitsProcessor(constraint, prefix=prefix, max_tokens=BUDGET)
    options = {"batch_size": batch_size, "return_full_text": False, **options_for(method)}
    outputs = piped(model, tiny_tokenizer(chat=True, pad_token="<pad>", padding_side="left"),
                    chats, processor, **options)  # fmt: skip
    for each, texts in zip(prefixes, outputs, strict=True):
        for text in texts:
            assert re.fullmatch(pattern, each.rstrip() + text)  # The template trims.


@pytest.mark.parametrize("method", ["greedy", "samples", "beams"])
def test_equal_prompts_keep_their_own_prefixes(generate, constraint, method):
    prefixes = ["c12", "abab"]
    processor = LogitsProcessor(constraint, prefix=prefixes, max_tokens=BUDGET)
    texts = generate(["?", "?"], processor, **options_for(method))
    half = len(texts) // 2
    assert all(text.startswith(prefixes[row // half]) for row, text in enumerate(texts))


def test_padding_on_the_right_does_not_hide_a_prefix(model, tokenizer, constraint):
    inputs = tokenizer(["?c1", "????c1"], padding=True, padding_side="right", return_tensors="pt")
    processor = LogitsProcessor(constraint, prefix="c1", max_tokens=BUDGET)
    ids = model.generate(**inputs, logits_processor=[processor], max_new_tokens=BUDGET)
    for text in tokenizer.batch_decode(ids, skip_special_tokens=True):
        assert re.fullmatch(PATTERN, text.lstrip("?"))


def test_back_off(model, tokenizer, constraint):
    prompts, prefixes = ["one: ", "2: ", ""], ["c12a", "c1", "a"]
    processor = LogitsProcessor(constraint, prefix=prefixes, max_tokens=BUDGET)
    texts = [prompt + prefix for prompt, prefix in zip(prompts, prefixes, strict=True)]
    inputs = processor.back_off(tokenizer(texts, padding=True, return_tensors="pt"))
    # "ab" is a token, but a model needs something to go on from.
    kept = tokenizer.batch_decode(inputs["input_ids"], skip_special_tokens=True)
    assert kept == ["one: c12", "2: c1", "a"]
    assert inputs["attention_mask"].sum(dim=1).tolist() == [8, 5, 1]
    ids = model.generate(**inputs, logits_processor=[processor], max_new_tokens=BUDGET)
    outputs = tokenizer.batch_decode(ids, skip_special_tokens=True)
    for prompt, text, output in zip(prompts, texts, outputs, strict=True):
        assert output.startswith(text)
        assert re.fullmatch(PATTERN, output.removeprefix(prompt))


def test_a_prefix_may_name_a_control_token(model, tokenizer):
    compiler = guideway.Compiler(guideway.Vocabulary.from_transformers(tokenizer))
    constraint = compiler.sequence([compiler.special_token(PAD), compiler.literal("xy")])
    processor = LogitsProcessor(constraint, prefix="<pad>x")
    ids = torch.tensor([[WIDTH - 1, *tokenizer.encode("<pad>x")]])
    output = model.generate(ids, logits_processor=[processor], max_new_tokens=BUDGET)
    assert tokenizer.decode(output[0, 1:]) == "<pad>xy<eos>"


def test_prefixes_that_do_not_fit(generate, constraint):
    with pytest.raises(guideway.Error, match="does not fit") as caught:
        LogitsProcessor(constraint, prefix=["ab", "abc1x"])
    assert (caught.value.line, caught.value.column) == (1, 5)
    with pytest.raises(ValueError, match="none of them ends this prompt"):
        generate(["?"], LogitsProcessor(constraint, prefix=["ab", "ca"]))
    with pytest.raises(ValueError, match="is empty"):
        LogitsProcessor(constraint, prefix=[])


@pytest.mark.parametrize("method", ["greedy", "samples", "beams"])
def test_shortened_at(model, tokenizer, method):
    compiler = guideway.Compiler(guideway.Vocabulary.from_transformers(tokenizer))
    processor = LogitsProcessor(
        compiler.regex("x[0-9]|y[0-9]{2,}"), prefix=["x", "y"], max_tokens=3
    )
    with pytest.raises(RuntimeError, match="nothing has been generated"):
        processor.shortened_at(torch.tensor([[9]]))
    inputs = tokenizer(["x", "y"], return_tensors="pt")
    options = {"logits_processor": [processor], "max_new_tokens": 3, **options_for(method)}
    ids = model.generate(**inputs, **options)
    half = len(ids) // 2
    assert processor.shortened_at(ids) == [None] * half + [3] * half


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_any_order_of_prefixes_agrees_with_the_oracle(constraint, processor, dtype):
    torch.manual_seed(1)
    rng, oracle = random.Random(1), replayed(constraint, 2)
    calls = []

    def check(ids):
        scores = torch.randn(len(ids), WIDTH).to(getattr(torch, dtype))
        before, result = scores.clone(), processor(ids, scores)
        assert torch.equal(scores, before)
        assert torch.equal(result, oracle(ids, scores))
        calls.append((ids, result.isfinite()))

    check(torch.tensor([[PAD, 9], [8, 9]]))
    for _ in range(300):
        # Goes on from some rows of this call or an earlier one, now and then with a bad token.
        ids, allowed = calls[-1] if rng.random() < 0.8 else rng.choice(calls[:10])
        rows = rng.choices(range(len(ids)), k=rng.randint(1, 5))
        check(torch.cat([ids[rows], torch.multinomial(allowed[rows] + 0.0005, 1)], dim=1))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("options", [{}, {"do_sample": True}, {"num_beams": 4}])
def test_a_model_on_a_gpu_agrees_with_the_oracle(generate, constraint, dtype, options):
    model = tiny_model(0).to("cuda", getattr(torch, dtype))
    torch.manual_seed(0)
    texts = generate(["z", "1234"], model=model, **options)
    torch.manual_seed(0)
    assert texts == generate(["z", "1234"], replayed(constraint, 4), model=model, **options)


def test_an_encoder_decoder_model(tokenizer):
    model = tiny_t5()
    compiler = guideway.Compiler(guideway.Vocabulary.from_transformers(tokenizer, model))
    processor = LogitsProcessor(compiler.json(), max_tokens=BUDGET)
    for prompt in ["a", "bcd"]:
        ids = tokenizer([prompt], return_tensors="pt").input_ids
        output = model.generate(ids, logits_processor=[processor], max_new_tokens=BUDGET)[0]
        assert output[-1] == EOS
        json.loads(tokenizer.decode(output[1:-1]))


def test_conflicts_are_errors(generate, constraint, processor):
    with pytest.raises(RuntimeError, match="already ruled out"):
        generate(["a"], forced_bos_token_id=PAD)
    with pytest.raises(ValueError, match="same vocabulary"):
        processor(torch.tensor([[1]]), torch.zeros(1, WIDTH + 1))
    with pytest.raises(guideway.Error, match="max_tokens"):
        LogitsProcessor(constraint, max_tokens=1)
    with pytest.raises(ValueError, match="no stop token"):
        LogitsProcessor(constraint, stop_token_ids=[])
