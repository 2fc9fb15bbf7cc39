"""Any model that sentence-transformers can load, as that library runs it."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer
from transformers.utils.logging import disable_progress_bar

from zoneclf.embedding.windows import Window
from zoneclf.errors import InputError


class StockNetwork:
    """Runs on the GPU if there is one."""

    def __init__(self, folder: Path) -> None:
        disable_progress_bar()
        try:
            self._model = SentenceTransformer(
                str(folder), local_files_only=True, trust_remote_code=False, model_kwargs={"use_safetensors": True}
            )
        except (OSError, ValueError) as error:
            raise InputError(f"{folder} is no encoder that zoneclf can load: {error}") from error
        self.tokenizer = Tokenizer.from_str(self._model.tokenizer.backend_tokenizer.to_str())
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.limit = min(self._model.max_seq_length, sys.maxsize) - len(self.tokenizer.encode(""))

    def __call__(self, windows: Sequence[Window]) -> NDArray[np.float32]:
        vectors = self._model.encode([window.text for window in windows], batch_size=8, show_progress_bar=False)
        return np.asarray(vectors, np.float32)
