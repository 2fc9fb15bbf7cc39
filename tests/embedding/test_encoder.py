import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sentence_transformers import SentenceTransformer

from zoneclf import InputError
from zoneclf.embedding import encoder, hardware, sources, windows
from zoneclf.embedding.bert import BertNetwork
from zoneclf.embedding.bert_layout import read_layout
from zoneclf.embedding.stock import StockNetwork

TEXTS = [
    "Wald",
    "Road",
    "Tereny zabudowy mieszkaniowej jednorodzinnej; wysokość do 9,5 m.",
    "Zone agricole protégée",
    "工业用地，禁止住宅。",
    "1 MN",
    "Shops, offices and workshops that do not disturb the houses around them. " * 15,
]


def stock_vectors(folder, texts=TEXTS):
    return SentenceTransformer(str(folder), device="cpu").encode(texts, normalize_embeddings=True)


def load(name):
    return encoder.load(str(name), sources.find_revision(str(name)))


def least_cosine(ours, theirs):
    return (ours * theirs).sum(axis=1).min()


@pytest.fixture(scope="module")
def minilm_vectors(minilm):
    return stock_vectors(sources.locate(minilm, sources.find_revision(minilm)))


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize(("pooling", "dense"), [("mean", None), ("cls", 24)])
def test_the_fast_path_computes_what_the_library_does(make_encoder, kind, pooling, dense):
    folder = make_encoder(kind, pooling, dense)
    network = BertNetwork(read_layout(folder), torch.float32)
    np.testing.assert_allclose(encoder.encode(network, TEXTS, "truncate"), stock_vectors(folder), atol=1e-5)


def test_a_real_encoder_keeps_its_vectors_at_this_machines_precision(minilm, minilm_vectors):
    assert least_cosine(encoder.encode(load(minilm), TEXTS, "truncate"), minilm_vectors) > 0.9995


def test_without_bfloat16_the_vectors_are_float32s_and_no_heavy_library_loads(minilm, minilm_vectors):
    script = """
import json, sys
from zoneclf.embedding import encoder, hardware, sources
hardware.has_gpu = lambda: False
network = encoder.load(sys.argv[1], sources.find_revision(sys.argv[1]))
print(json.dumps(encoder.encode(network, sys.argv[2:], "truncate").tolist()))
assert not {"transformers", "sentence_transformers"} & sys.modules.keys()
"""
    limited = {**os.environ, "ONEDNN_MAX_CPU_ISA": "AVX2"}
    printed = subprocess.check_output([sys.executable, "-c", script, minilm, *TEXTS], env=limited)
    np.testing.assert_allclose(json.loads(printed), minilm_vectors, atol=1e-5)


def test_a_vector_does_not_depend_on_its_batch(minilm):
    network = load(minilm)
    crowded = encoder.encode(network, TEXTS * 8)[-len(TEXTS) :]  # more than one batch of tokens
    assert least_cosine(crowded, np.vstack([encoder.encode(network, [text]) for text in TEXTS])) > 0.9999


@pytest.mark.parametrize(
    "other",
    [{"kind": "electra"}, {"pooling": "max"}, {"prompts": {"query": "query "}, "default_prompt_name": "query"}],
    ids=str,
)
def test_any_other_model_goes_to_the_library(make_encoder, other):
    folder = make_encoder(**other)
    network = load(folder)
    assert isinstance(network, StockNetwork)
    assert least_cosine(encoder.encode(network, TEXTS, "truncate"), stock_vectors(folder)) > 0.999


def test_a_prompt_leaves_less_room_in_a_window(make_encoder):
    assert load(make_encoder(prompts={"query": "query "}, default_prompt_name="query")).limit == 32 - 2 - len("query")


def test_a_model_with_no_token_limit(tiny, tmp_path):
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    torch.manual_seed(0)
    SentenceTransformer(modules=[StaticEmbedding(load(tiny).tokenizer, embedding_dim=16)]).save(
        str(tmp_path), create_model_card=False
    )
    assert least_cosine(encoder.encode(load(tmp_path), TEXTS), stock_vectors(tmp_path)) > 0.999


@settings(max_examples=150)
@given(st.lists(st.text("abcłż19,.-工业", min_size=1, max_size=70), min_size=1, max_size=30), st.integers(4, 60))
def test_windows_fit_and_drop_nothing(minilm, words, limit):
    tokenizer = load(minilm).tokenizer
    parts = windows.split(" ".join(words), tokenizer, limit)
    assert "".join(part.text for part in parts).replace(" ", "") == "".join(words)
    assert all(0 < len(tokenizer.encode(part.text, add_special_tokens=False)) <= limit for part in parts)


@pytest.mark.parametrize("gpu_route", [False, True])
def test_a_long_text_is_the_mean_of_its_windows_weighted_by_tokens(tiny, monkeypatch, gpu_route):
    monkeypatch.setattr(hardware, "has_gpu", lambda: gpu_route)
    monkeypatch.setattr(hardware, "cpu_precision", lambda: torch.float32)
    network = encoder.open_folder(sources.locate(tiny, sources.find_revision(tiny)))
    first, second = "detached houses with", "gardens and garages 12"  # 18 and 19 tokens
    expected = [18, 19] @ stock_vectors(tiny, [first, second])
    [ours] = encoder.encode(network, [f"{first} {second}"])
    np.testing.assert_allclose(ours, expected / np.linalg.norm(expected), atol=1e-5)


@pytest.mark.parametrize("module", [".", "2_Dense"])
def test_pickled_weights_are_refused(make_encoder, module):
    from safetensors.torch import load_file

    folder = make_encoder(dense=8)
    torch.save(load_file(folder / module / "model.safetensors"), folder / module / "pytorch_model.bin")
    (folder / module / "model.safetensors").unlink()
    with pytest.raises(InputError, match="pickled weights"):
        load(folder)


def test_a_models_own_code_is_never_run(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nclass Pooling: pass\n")
    modules = json.loads((folder / "modules.json").read_text())
    modules[1]["type"] = "own.Pooling"
    (folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(InputError, match="no code of its own"):
        load(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_damaged_folder_gives_one_message(tiny, tmp_path, file):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    (folder / file).write_bytes((folder / file).read_bytes()[:50])
    with pytest.raises(InputError, match="Cannot load the encoder"):
        load(folder)
