"""Writes the tests' GGUF files. llama.cpp's own converter would need torch."""

import json
from pathlib import Path

import gguf
import numpy
import safetensors
from huggingface_hub import snapshot_download


def write_smollm2(path):
    folder = Path(
        snapshot_download(
            "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]
        )
    )
    config = json.loads((folder / "config.json").read_text())
    layers = config["num_hidden_layers"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = _start(
        path, layers, config["hidden_size"], config["intermediate_size"], *heads.values()
    )
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    ids = tokenizer["model"]["vocab"]
    controls = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(
        [
            gguf.TokenType.CONTROL if t in controls else gguf.TokenType.NORMAL
            for t in range(len(ids))
        ]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        halves = numpy.frombuffer(tensor["data"], numpy.uint8)
        weights = gguf.dequantize(halves, gguf.GGMLQuantizationType.BF16).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows of a head, and Transformers its two halves.
            shape = weights.shape
            weights = weights.reshape(count, 2, -1, shape[1]).swapaxes(1, 2).reshape(shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        name = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    _finish(writer)


def write_random_llama2(path, vocabulary_path):
    """One layer of random weights, over Llama 2's SentencePiece vocabulary."""
    width = 32
    writer = _start(path, layers=1, width=width, inner_width=width, heads=1, key_heads=1)
    fields = gguf.GGUFReader(vocabulary_path).fields
    tokens = fields["tokenizer.ggml.tokens"].contents()
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores(fields["tokenizer.ggml.scores"].contents())
    writer.add_token_types(fields["tokenizer.ggml.token_type"].contents())
    random = numpy.random.default_rng(0)
    squares = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    shapes = {"token_embd": (len(tokens), width)}
    shapes |= {name: (width,) for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]}
    shapes |= {f"blk.0.{name}": (width, width) for name in squares}
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", random.uniform(-0.5, 0.5, shape).astype(numpy.float32))
    _finish(writer)


def _start(path, layers, width, inner_width, heads, key_heads):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(8192)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(inner_width)
    writer.add_head_count(heads)
    writer.add_head_count_kv(key_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    return writer


def _finish(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
