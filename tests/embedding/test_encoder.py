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
from tokenizers import Tokenizer

from zoneclf import InputError, ZoneclfError
from zoneclf.embedding import encoder, prepare, sources, vocabulary, windows
from zoneclf.embedding.runtime import OnnxNetwork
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


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "cache_folder", lambda: tmp_path / "cache")
    encoder._load.cache_clear()
    yield tmp_path / "cache"
    encoder._load.cache_clear()


@pytest.fixture
def float32(own_cache, monkeypatch):
    """Make int8 fail its trial."""
    monkeypatch.setattr(prepare, "LEAST_COSINE", 2)


@pytest.fixture(scope="module")
def library_minilm(minilm):
    return SentenceTransformer(str(sources.locate(minilm, sources.find_revision(minilm))), device="cpu")


@pytest.fixture(scope="module")
def whole_tokenizer(library_minilm):
    tokenizer = Tokenizer.from_str(library_minilm.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@pytest.mark.usefixtures("float32")
@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize(("pooling", "dense"), [("mean", None), ("cls", 24)])
def test_the_graph_computes_what_the_library_does(make_encoder, kind, pooling, dense):
    network = load(folder := make_encoder(kind, pooling, dense))
    assert isinstance(network, OnnxNetwork)
    np.testing.assert_allclose(encoder.encode(network, TEXTS, "truncate"), stock_vectors(folder), atol=5e-4)


def test_a_real_encoder_runs_in_int8_with_no_heavy_library_and_no_telemetry(minilm, library_minilm):
    load(minilm)
    assert (sources.prepared_folder(sources.find_revision(minilm)) / "int8.weights").exists()
    script = """
import json, os, sys
from zoneclf.embedding import encoder, sources
encoder._has_gpu = lambda: False
def require_no_telemetry(event, given):
    if event == "import" and given[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.addaudithook(require_no_telemetry)
network = encoder.load(sys.argv[1], sources.find_revision(sys.argv[1]))
print(json.dumps(encoder.encode(network, sys.argv[2:], "truncate").tolist()))
assert not {"torch", "transformers", "onnx", "huggingface_hub.file_download"} & sys.modules.keys()
"""
    variables = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    printed = subprocess.check_output([sys.executable, "-c", script, minilm, *TEXTS], env=variables)
    assert least_cosine(json.loads(printed), library_minilm.encode(TEXTS, normalize_embeddings=True)) > 0.999


def test_a_vector_does_not_depend_on_its_batch(minilm):
    network = load(minilm)
    crowded = encoder.encode(network, ["Dom", "Las", *TEXTS] * 4)[-len(TEXTS) :]
    np.testing.assert_allclose(crowded, np.vstack([encoder.encode(network, [text]) for text in TEXTS]), atol=1e-6)


PIECES = st.text(max_size=12) | st.sampled_from([*TEXTS[:6], "<s>", "<mask>", "[SEP]", "##a", "▁", " ", "ﬁ½e\u0301"])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(PIECES, max_size=8).map("".join), min_size=1, max_size=4))
def test_an_excerpt_of_the_vocabulary_gives_the_same_tokens(minilm, tiny, whole_tokenizer, texts):
    for name, whole in [(minilm, whole_tokenizer), (tiny, Tokenizer.from_file(f"{tiny}/tokenizer.json"))]:
        assert load(name).tokenize(texts) == windows.tokenize_with(whole, texts)


def test_much_text_gets_the_same_tokens_from_the_whole_vocabulary(tiny, monkeypatch):
    excerpted = load(tiny).tokenize(TEXTS)
    monkeypatch.setattr(vocabulary, "MOST_LETTERS", 0)
    assert load(tiny).tokenize(TEXTS) == excerpted


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("config_sentence_transformers.json", {"truncate_dim": 8}),
        ("tokenizer_config.json", {"do_lower_case": False}),
        ("tokenizer_config.json", {"strip_accents": False}),
    ],
    ids=str,
)
def test_a_folders_overrides_are_followed(tiny, tmp_path, file, change):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    edit(folder / file, **change)
    assert isinstance(network := load(folder), OnnxNetwork)
    assert least_cosine(encoder.encode(network, TEXTS, "truncate"), stock_vectors(folder)) > 0.995


def test_vectors_stored_at_full_length_are_continued_at_full_length(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    edit(folder / "config_sentence_transformers.json", truncate_dim=8)
    assert least_cosine(encoder.encode(load(folder), TEXTS, "truncate", 32), stock_vectors(tiny)) > 0.995


def test_a_read_only_cache_does_no_harm(tiny, own_cache, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert least_cosine(encoder.encode(load(tiny), TEXTS, "truncate"), stock_vectors(tiny)) > 0.995
    assert not own_cache.exists()


def test_a_damaged_cache_is_named(tiny, own_cache):
    load(tiny)
    encoder._load.cache_clear()
    next(own_cache.rglob("encoder.onnx")).write_bytes(b"half")
    with pytest.raises(ZoneclfError, match=f"Delete {own_cache}"):
        load(tiny)


def test_without_pytorch_another_kind_of_model_names_the_extra(make_encoder, monkeypatch):
    monkeypatch.setattr(encoder, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"\[torch\]"):
        load(make_encoder(kind="electra", pooling="cls"))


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


def test_a_tokenizer_without_the_usual_marks_goes_to_the_library(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    edit(folder / "tokenizer_config.json", tokenizer_class="PreTrainedTokenizerFast")
    edit(folder / "tokenizer.json", post_processor=None)
    assert isinstance(network := load(folder), StockNetwork)
    assert least_cosine(encoder.encode(network, TEXTS, "truncate"), stock_vectors(folder)) > 0.999


def test_a_prompt_leaves_less_room_in_a_window(make_encoder):
    assert load(make_encoder(prompts={"query": "query "}, default_prompt_name="query")).limit == 32 - 2 - len("query")


def test_a_model_with_no_token_limit(tiny, tmp_path):
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    torch.manual_seed(0)
    SentenceTransformer(
        modules=[StaticEmbedding(Tokenizer.from_file(f"{tiny}/tokenizer.json"), embedding_dim=16)]
    ).save(str(tmp_path), create_model_card=False)
    assert least_cosine(encoder.encode(load(tmp_path), TEXTS), stock_vectors(tmp_path)) > 0.999


@settings(max_examples=40, deadline=None)
@given(st.lists(st.text("abcłż19,.-工业", min_size=1, max_size=70), min_size=1, max_size=30), st.integers(4, 60))
def test_windows_fit_and_drop_nothing(minilm, whole_tokenizer, words, limit):
    _, parts = windows.split(["Wald", " ".join(words)], load(minilm).tokenize, limit)
    assert "".join(part.text for part in parts).replace(" ", "") == "".join(words)
    assert all(0 < len(whole_tokenizer.encode(part.text, add_special_tokens=False)) <= limit for part in parts)


@pytest.mark.usefixtures("float32")
@pytest.mark.parametrize("gpu_route", [False, True])
def test_a_long_text_is_the_mean_of_its_windows_weighted_by_tokens(tiny, monkeypatch, gpu_route):
    monkeypatch.setattr(encoder, "_has_gpu", lambda: gpu_route)
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    network = load(tiny)
    assert isinstance(network, StockNetwork) == gpu_route
    first, second = "detached houses with", "gardens and garages 12"  # 18 and 19 tokens
    expected = [18, 19] @ stock_vectors(tiny, [first, second])
    [ours] = encoder.encode(network, [f"{first} {second}"])
    np.testing.assert_allclose(ours, expected / np.linalg.norm(expected), atol=5e-4)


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
