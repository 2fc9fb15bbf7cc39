"""Recognises the sentence-transformers folders that can be written as an ONNX graph. Any doubt means no."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import safe_open

_POOLINGS = {"cls": "cls", "pooling_mode_cls_token": "cls", "mean": "mean", "pooling_mode_mean_tokens": "mean"}
_PLAIN_TRANSFORMER = {
    "do_lower_case": False,
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}


@dataclass(frozen=True)
class Layout:
    """A BERT, RoBERTa or XLM-RoBERTa network, then pooling, then perhaps a dense layer with tanh."""

    folder: Path
    layers: int
    heads: int
    epsilon: float
    first_position: int
    max_tokens: int
    pooling: str
    dense_weights: Path | None
    truncate_dim: int | None


def read_layout(folder: Path) -> Layout | None:
    """Describe the folder's model, or give None if it is of another kind."""
    try:
        return _read(folder)
    except (KeyError, TypeError, ValueError):
        return None


def _read(folder: Path) -> Layout | None:
    modules = {
        module["type"].rpartition(".")[2]: folder / module["path"]
        for module in _settings(folder / "modules.json")
        if module["type"].startswith("sentence_transformers.")
    }
    kinds = list(modules)[:-1] if list(modules)[-1:] == ["Normalize"] else list(modules)
    config = _settings(folder / "config.json")
    wrapper = _settings(folder / "sentence_bert_config.json")
    tokenizer = _settings(folder / "tokenizer_config.json")
    options = _settings(folder / "config_sentence_transformers.json")
    max_tokens = wrapper.pop("max_seq_length", None) or tokenizer["model_max_length"]
    first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    dense = modules.get("Dense")
    if not (
        kinds in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Dense"])
        and len(modules) == len(_settings(folder / "modules.json"))
        and wrapper.items() <= _PLAIN_TRANSFORMER.items()
        and not options.get("default_prompt_name")
        and _is_plain_bert(config)
        and first_position + max_tokens <= config["max_position_embeddings"]
        and _has_weights(folder, "embeddings.LayerNorm.weight")
        and (dense is None or _is_plain_dense(dense))
    ):
        return None
    return Layout(
        folder=folder,
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        epsilon=config["layer_norm_eps"],
        first_position=first_position,
        max_tokens=max_tokens,
        pooling=_pooling(_settings(modules["Pooling"] / "config.json")),
        dense_weights=dense and dense / "model.safetensors",
        truncate_dim=options.get("truncate_dim"),
    )


def _is_plain_bert(config: dict[str, Any]) -> bool:
    return (
        config["model_type"] in ("bert", "roberta", "xlm-roberta")
        and config["hidden_act"] == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.keys() & {"auto_map", "quantization_config"}
        and not config.get("is_decoder")
    )


def _is_plain_dense(folder: Path) -> bool:
    config = _settings(folder / "config.json")
    return (
        config["activation_function"] == "torch.nn.modules.activation.Tanh"
        and config["bias"]
        and not config.get("use_residual")
        and _has_weights(folder, "linear.weight")
    )


def _has_weights(folder: Path, name: str) -> bool:
    """Tell whether the weights have the usual names, and a number type that NumPy reads."""
    if not (folder / "model.safetensors").exists():
        return False
    weights: Any = safe_open(folder / "model.safetensors", "numpy")
    return name in weights.keys() and weights.get_slice(name).get_dtype() in ("F32", "F16")  # noqa: SIM118


def _pooling(config: dict[str, Any]) -> str:
    older = [key for key, chosen in config.items() if key.startswith("pooling_mode_") and chosen]
    (mode,) = older or [config["pooling_mode"]]
    return _POOLINGS[mode]


def _settings(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
