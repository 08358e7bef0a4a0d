"""Transformers' own generate(), on tiny models with random weights. Nothing is downloaded."""

import json
import random
import re

import pytest

import guideway

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

from guideway.transformers import LogitsProcessor  # noqa: E402

# torch and Transformers warn about each other.
pytestmark = pytest.mark.filterwarnings("ignore")

PATTERN = r"(ab|c[0-9]{2}|ca)+=[xy]{1,4}"
BUDGET = 12
EOS, PAD = 0, 1
WIDTH = 320  # Past the tokenizer's ids, and past the mask of a vocabulary without padding.


@pytest.fixture(scope="module")
def tokenizer():
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokens = ["<eos>", "<pad>", *alphabet, "ab", "ca", "=x"]
    merges = [("a", "b"), ("c", "a"), ("=", "x")]
    backend = tokenizers.Tokenizer(
        tokenizers.models.BPE({token: i for i, token in enumerate(tokens)}, merges)
    )
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="<eos>", pad_token="<pad>", padding_side="left"
    )


def tiny_model(seed):
    torch.manual_seed(seed)
    config = transformers.GPT2Config(
        vocab_size=WIDTH,
        n_embd=16,
        n_layer=1,
        n_head=2,
        initializer_range=0.5,
        bos_token_id=EOS,
        eos_token_id=EOS,
        pad_token_id=PAD,
    )
    return transformers.GPT2LMHeadModel(config).eval()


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


def test_reset_tells_a_prompt_from_a_step(generate, processor):
    generate(["hello"])
    processor.reset()
    generate(["hello!"])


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
    config = transformers.T5Config(
        vocab_size=WIDTH, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2,
        eos_token_id=EOS, pad_token_id=PAD, decoder_start_token_id=PAD,
    )  # fmt: skip
    model = transformers.T5ForConditionalGeneration(config).eval()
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
