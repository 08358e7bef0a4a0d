"""Transformers models with random weights, and a tokenizer for them. Importing it needs torch."""

import tokenizers
import torch
import transformers

EOS, PAD = 0, 1
WIDTH = 320  # Past the tokenizer's ids, and past the mask of a vocabulary without padding.
SPECIAL_IDS = {"bos_token_id": EOS, "eos_token_id": EOS, "pad_token_id": PAD}
TEMPLATE = (
    "{{ bos_token or '' }}{{ note or '' }}{% for tool in tools or [] %}{{ tool.name }};{% endfor %}"
    "{% for m in messages %}[{{ m.role }}]{{ m.content | trim }}\n{% endfor %}"
    "{% if add_generation_prompt %}[assistant]{% endif %}"
)


def tiny_tokenizer(chat=False, **options):
    """A token for each byte, and "ab", "ca" and "=x"."""
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokens = ["<eos>", "<pad>", *alphabet, "ab", "ca", "=x"]
    merges = [("a", "b"), ("c", "a"), ("=", "x")]
    backend = tokenizers.Tokenizer(
        tokenizers.models.BPE({token: i for i, token in enumerate(tokens)}, merges)
    )
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        eos_token="<eos>",
        chat_template=TEMPLATE if chat else None,
        **options,
    )


def tiny_model(seed=0, **options):
    torch.manual_seed(seed)
    sizes = {"vocab_size": WIDTH, "n_embd": 16, "n_layer": 1, "n_head": 2}
    config = transformers.GPT2Config(initializer_range=0.5, **(sizes | SPECIAL_IDS | options))
    return transformers.GPT2LMHeadModel(config).eval()


def tiny_t5():
    torch.manual_seed(0)
    config = transformers.T5Config(
        vocab_size=WIDTH, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2,
        eos_token_id=EOS, pad_token_id=PAD, decoder_start_token_id=PAD,
    )  # fmt: skip
    return transformers.T5ForConditionalGeneration(config).eval()


def tiny_bart():
    torch.manual_seed(0)
    config = transformers.BartConfig(
        vocab_size=WIDTH, d_model=16, encoder_layers=1, decoder_layers=1, encoder_ffn_dim=8,
        decoder_ffn_dim=8, encoder_attention_heads=2, decoder_attention_heads=2, init_std=0.5,
        decoder_start_token_id=EOS, **SPECIAL_IDS,
    )  # fmt: skip
    return transformers.BartForConditionalGeneration(config).eval()
