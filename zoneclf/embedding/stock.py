"""Any model that sentence-transformers can load, as that library runs it. This needs the extra `torch`."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer
from transformers.utils.logging import disable_progress_bar

from zoneclf.embedding.windows import Window, tokenize_with


class StockNetwork:
    """Runs on the GPU if there is one."""

    dimension = None  # The library shortens the vectors itself, where the model asks for that.

    def __init__(self, folder: Path) -> None:
        disable_progress_bar()
        model = SentenceTransformer(
            str(folder), local_files_only=True, trust_remote_code=False, model_kwargs={"use_safetensors": True}
        )
        on_gpu = model.device.type != "cpu"
        # Where the CPU has to emulate bfloat16, float32 is faster.
        native = torch.cpu.get_capabilities().get("avx512_bf16")
        self._model = model if on_gpu else model.to(torch.bfloat16 if native else torch.float32)
        self._batch_size = 64 if on_gpu else 8  # On a CPU, padding costs more than small batches do.
        # This is a copy, since the library sets its own tokenizer to pad and truncate.
        tokenizer = Tokenizer.from_str(getattr(model.tokenizer, "backend_tokenizer", model.tokenizer).to_str())
        tokenizer.no_padding()
        self.tokenize = partial(tokenize_with, tokenizer)
        overhead = len(tokenizer.encode(model.prompts.get(model.default_prompt_name) or ""))
        self.limit = min(model.max_seq_length or sys.maxsize, sys.maxsize) - overhead

    def __call__(self, windows: Sequence[Window]) -> NDArray[np.float32]:
        texts = [window.text for window in windows]
        return np.asarray(self._model.encode(texts, batch_size=self._batch_size, show_progress_bar=False), np.float32)
