"""A Llama model that advances many sequences at once, whatever their lengths."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.nn.functional import rms_norm, scaled_dot_product_attention, silu
from transformers import AutoModelForCausalLM

from .decoding import Cache, Logits, Step

Tensor = Any
# Takes a layer's number, and for each token its queries and its entry for the cache.
Attention = Callable[[int, Tensor, Tensor], Tensor]


def _linear(*modules: Any) -> Callable[[Tensor], Tensor]:
    """The modules' outputs side by side. Packing for oneDNN can double the speed of float32."""
    weight = torch.cat([module.weight for module in modules])
    if not torch.backends.mkldnn.is_available():
        return lambda x: x @ weight.T
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, None, "none", [], "")


def _norm(module: Any) -> Callable[[Tensor], Tensor]:
    return lambda x: rms_norm(x, module.weight.shape, module.weight, module.variance_epsilon)


def _common_length(a: Sequence[int], b: Sequence[int]) -> int:
    most = min(len(a), len(b))
    return next((i for i in range(most) if a[i] != b[i]), most)


class _Layer:
    def __init__(self, layer: Any) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self.attention_norm = _norm(layer.input_layernorm)
        self.attention_in = _linear(attention.q_proj, attention.k_proj, attention.v_proj)
        self.attention_out = _linear(attention.o_proj)
        self.mlp_norm = _norm(layer.post_attention_layernorm)
        self.mlp_in = _linear(mlp.gate_proj, mlp.up_proj)
        self.mlp_out = _linear(mlp.down_proj)


class Llama:
    """A `decoding.Model`. A cache is indexed by layer, key or value, head and position.

    Each sequence attends on its own: on a CPU, that is quicker than padding them all to one length.
    """

    def __init__(self, name: str, dtype: str) -> None:
        model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype).requires_grad_(False)
        config = model.config
        self._heads, self._kv_heads = config.num_attention_heads, config.num_key_value_heads
        self._embed, self._rotary = model.model.embed_tokens, model.model.rotary_emb
        self._layers = [_Layer(layer) for layer in model.model.layers]
        self._norm, self._head = _norm(model.model.norm), _linear(model.lm_head)
        # The next prompt may start as the last one did.
        self._last_prompt: Sequence[int] = []
        shape = (len(self._layers), 2, self._kv_heads, 0, config.head_dim)
        self._last_cache = torch.empty(shape, dtype=model.dtype)

    def _hidden(self, tokens: Sequence[int], positions: Tensor, attend: Attention) -> Tensor:
        x = self._embed(torch.tensor(tokens))
        cos, sin = (part[0, :, None] for part in self._rotary(x, positions[None]))
        half = cos.shape[-1] // 2
        sin[..., :half] *= -1
        for number, layer in enumerate(self._layers):
            heads = layer.attention_in(layer.attention_norm(x)).unflatten(1, (-1, 2 * half))
            rotated = heads[:, : -self._kv_heads]  # The queries and keys.
            rotated[:] = rotated * cos + rotated.roll(half, -1) * sin
            entries = heads[:, self._heads :].unflatten(1, (2, -1))
            attended = attend(number, heads[:, : self._heads], entries)
            x = x + layer.attention_out(attended.flatten(1))
            gate, up = layer.mlp_in(layer.mlp_norm(x)).chunk(2, -1)
            x = x + layer.mlp_out(silu(gate) * up)
        return x

    def _logits(self, hidden: Tensor) -> list[Logits]:
        # Each is a copy, so that keeping one does not keep the whole batch.
        return [row.numpy().copy() for row in self._head(self._norm(hidden)).float()]

    def start(self, prompt: Sequence[int], max_tokens: int) -> tuple[Cache, Logits]:
        shared, end = _common_length(self._last_prompt, prompt[:-1]), len(prompt)
        *outer, _, head_size = self._last_cache.shape
        cache = self._last_cache.new_empty(*outer, end + max_tokens, head_size)
        cache[..., :shared, :] = self._last_cache[..., :shared, :]
        self._last_prompt, self._last_cache = prompt, cache
        positions = torch.arange(shared, end)
        visible = torch.arange(end) <= positions[:, None]

        def attend(layer: int, queries: Tensor, entries: Tensor) -> Tensor:
            cache[layer, :, :, shared:end] = entries.permute(1, 2, 0, 3)
            keys, values = cache[layer, :, None, :, :end]
            attended = scaled_dot_product_attention(
                queries.transpose(0, 1)[None], keys, values, visible, enable_gqa=True
            )
            return attended[0].transpose(0, 1)

        return cache, self._logits(self._hidden(prompt[shared:], positions, attend)[-1:])[0]

    def advance(self, caches: Sequence[Cache], steps: Sequence[Step]) -> list[Logits]:
        # By sequence and then layer. Views are made ahead, since it is quicker in bulk.
        places, keys, values = [], [], []
        for cache, (position, _) in zip(caches, steps, strict=True):
            places.append(cache[..., position, :].unbind())
            keys.append(cache[:, :1, :, : position + 1].unbind())
            values.append(cache[:, 1:, :, : position + 1].unbind())

        def attend(layer: int, queries: Tensor, entries: Tensor) -> Tensor:
            # The heads that share a key attend as if they were several tokens of one head.
            groups = queries.unflatten(1, (self._kv_heads, -1)).split(1)
            attended = []
            for i, (group, entry) in enumerate(zip(groups, entries, strict=True)):
                places[i][layer].copy_(entry)
                attended.append(
                    scaled_dot_product_attention(group, keys[i][layer], values[i][layer])
                )
            return torch.cat(attended)

        positions = torch.tensor([step.position for step in steps])
        return self._logits(self._hidden([step.token for step in steps], positions, attend))
