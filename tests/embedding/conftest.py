"""Tiny encoders with random weights, and plans written straight into the tables."""

import string

import pytest

from zoneclf import Dataset
from zoneclf.embedding import encoder

SQUARE = "SRID=4326;MULTIPOLYGON(((0 0, 1 0, 1 1, 0 1, 0 0)))"


@pytest.fixture(scope="session")
def minilm():
    return "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Give a function that saves an encoder of 32 tokens, a letter each, and returns its folder."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
    from transformers import AutoConfig, AutoModel, BertTokenizer

    def make(kind="bert", pooling="mean", dense=None, **settings):
        folder = tmp_path_factory.mktemp("encoder")
        letters = [*string.ascii_lowercase, *string.digits]
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
        BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
        torch.manual_seed(0)
        model = AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=len(pieces), pad_token_id=0, **sizes))
        for parameter in model.parameters():  # so that biases and scales count too, and texts lie far apart
            parameter.data += 0.2 * torch.randn_like(parameter)
        model.save_pretrained(folder)
        modules = [
            Transformer(str(folder), max_seq_length=32),
            Pooling(32, pooling),
            *([Dense(32, dense)] if dense else []),
        ]
        SentenceTransformer(modules=modules, device="cpu", **settings).save(str(folder), create_model_card=False)
        return folder

    return make


@pytest.fixture(scope="session")
def tiny(make_encoder):
    return str(make_encoder())


@pytest.fixture
def add_plan(sql):
    """Give a function that adds a plan with `copies` zones for each text, and returns its dataset."""

    def add(dataset, texts, plan="plan", copies=1):
        sql("INSERT INTO zoneclf_store.dataset (name) VALUES (%s) ON CONFLICT DO NOTHING", dataset)
        [(plan_id,)] = sql("INSERT INTO zoneclf_store.plan (dataset, name) VALUES (%s, %s) RETURNING id", dataset, plan)
        sql(
            """INSERT INTO zoneclf_store.zone (plan_id, dataset, plan, region, map_text, area_m2, perimeter_m, geom)
               SELECT %s, %s, %s, 'region', text, 1, 4, %s
               FROM unnest(%s::text[]) WITH ORDINALITY AS given (text, place), generate_series(1, %s) ORDER BY place""",
            *(plan_id, dataset, plan, SQUARE, list(texts), copies),
        )
        return Dataset(dataset)

    return add


@pytest.fixture
def encoded(monkeypatch):
    """The texts that have been encoded, less the one that tries out a new encoder."""
    seen, encode = [], encoder.encode

    def spy(network, texts, *settings):
        seen.extend(texts if texts != ["zone"] else [])
        return encode(network, texts, *settings)

    monkeypatch.setattr(encoder, "encode", spy)
    return seen
