"""The models that the servers load."""

import shutil
from pathlib import Path

from served import MODEL


def write_smollm(folder):
    """SmolLM2, with two of its unused tokens renamed as the markers of reasoning."""
    from huggingface_hub import hf_hub_download

    weights = Path(hf_hub_download(MODEL, "model.safetensors"))
    (folder / weights.name).symlink_to(weights)
    for name in ("config", "generation_config", "tokenizer", "tokenizer_config"):
        text = Path(hf_hub_download(MODEL, f"{name}.json")).read_text()
        text = text.replace("<jupyter_start>", "<think>").replace("<jupyter_text>", "</think>")
        (folder / f"{name}.json").write_text(text)
    return folder


def write_random_model(folder):
    """One small layer, with a SentencePiece tokenizer that drops a leading space, as Llama 2's."""
    import mistral_common
    import torch
    import transformers

    source = Path(mistral_common.__file__).parent / "data" / "tokenizer.model.v1"
    shutil.copy(source, folder / "tokenizer.model")
    transformers.LlamaTokenizer.from_pretrained(folder).save_pretrained(folder)
    (folder / "tokenizer.model").unlink()
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 1}
    torch.manual_seed(1)
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(num_hidden_layers=1, **sizes))
    model.save_pretrained(folder)
    return folder
