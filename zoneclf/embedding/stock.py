"""Any model that sentence-transformers can load, as that library runs it."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer
from transformers.utils.logging import disable_progress_bar

from zoneclf.embedding import hardware
from zoneclf.embedding.windows import Window, uncut


class StockNetwork:
    """Runs on the GPU if there is one."""

    def __init__(self, folder: Path) -> None:
        for pickled in folder.rglob("pytorch_model*.bin"):
            if not any(pickled.parent.glob("*.safetensors")):
                raise ValueError(f"{pickled} holds pickled weights, which could run code")
        disable_progress_bar()
        model = SentenceTransformer(
            str(folder), local_files_only=True, trust_remote_code=False, model_kwargs={"use_safetensors": True}
        )
        on_gpu = model.device.type != "cpu"
        self._model = model if on_gpu else model.to(hardware.cpu_precision())
        self._batch_size = 64 if on_gpu else 8  # on a CPU, padding costs more than small batches do
        # A copy, as the library sets its own tokenizer to pad and truncate.
        tokenizer = getattr(model.tokenizer, "backend_tokenizer", model.tokenizer)
        self.tokenizer = uncut(Tokenizer.from_str(tokenizer.to_str()))
        overhead = len(self.tokenizer.encode(model.prompts.get(model.default_prompt_name) or ""))
        self.limit = min(model.max_seq_length or sys.maxsize, sys.maxsize) - overhead

    def __call__(self, windows: Sequence[Window]) -> NDArray[np.float32]:
        texts = [window.text for window in windows]
        return np.asarray(self._model.encode(texts, batch_size=self._batch_size, show_progress_bar=False), np.float32)
