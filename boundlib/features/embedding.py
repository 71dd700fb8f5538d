"""Pretrained features for text and photographs. PyTorch is imported, and a model fetched, only when first used."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from boundlib.data.dataset import Progress
from boundlib.data.pictures import Pictures
from boundlib.errors import InputError
from boundlib.workers import silent

ENGLISH = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PHOTOGRAPHS = "facebook/dinov2-small"
_BATCH = 32
_MOST_TOKENS = 256


@dataclass(eq=False)
class Embedder:
    """Remembers each vector that it has made, so that one study never embeds a row twice."""

    wanted: str | None
    """A model's name or folder; None for the defaults."""
    progress: Progress = silent
    models: dict[str, str] = field(default_factory=dict)
    """The model in use for "text", and that for "pictures"."""
    _made: dict[str | bytes, np.ndarray] = field(default_factory=dict)

    def texts(self, texts: pd.Series) -> np.ndarray:
        name = self.models.setdefault("text", self.wanted or _by_language(texts))
        prefix = "query: " if "e5-" in name else ""  # that family was trained with it

        def encode(batch: list[str]) -> Any:
            cut = {"padding": True, "truncation": True, "max_length": _MOST_TOKENS}
            tokens, states = _run(name, "text", [prefix + text for text in batch], **cut)
            return (states * tokens["attention_mask"][..., None]).sum(1)

        return self._vectors(list(texts), sorted(dict.fromkeys(texts), key=len), encode, "Embedding text")

    def pictures(self, pictures: Pictures) -> np.ndarray:
        name = self.models.setdefault("pictures", self.wanted or PHOTOGRAPHS)
        keys = [hashlib.sha256(pictures.photograph(row).tobytes()).digest() for row in range(len(pictures))]
        rows = {key: row for row, key in enumerate(keys)}

        def encode(batch: list[bytes]) -> Any:
            states = _run(name, "pictures", [pictures.photograph(rows[key]) for key in batch])[1]
            return states[:, 0] if states.ndim == 3 else states.mean((2, 3))  # a class token, or a map of features

        return self._vectors(keys, list(rows), encode, "Embedding pictures")

    def _vectors(self, keys: Sequence[Any], distinct: Sequence[Any], encode: Callable, text: str) -> np.ndarray:
        new = [key for key in distinct if key not in self._made]
        for start in range(0, len(new), _BATCH):
            self.progress(start / len(new), text)
            vectors = encode(new[start : start + _BATCH]).float().cpu().numpy()
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            self._made.update(zip(new[start : start + _BATCH], vectors, strict=True))
        return np.array([self._made[key] for key in keys])


def _by_language(texts: pd.Series) -> str:
    """Running English is about half stop words; other languages share only a few of them."""
    words = " ".join(texts.iloc[:: len(texts) // 500 + 1]).lower().split()
    return ENGLISH if np.mean([word in ENGLISH_STOP_WORDS for word in words]) > 0.25 else MULTILINGUAL


def _run(name: str, kind: str, batch: list[Any], **options: Any) -> tuple[Any, Any]:
    """The model's input, and its last hidden states."""
    prepare, model = _load(name, kind)
    given = prepare(batch, return_tensors="pt", **options).to(model.device)
    return given, model(**given).last_hidden_state


@lru_cache(maxsize=2)
def _load(name: str, kind: str) -> tuple[Callable, Any]:
    try:
        import torch
        import transformers
    except ImportError as error:
        raise InputError(
            f"embedding needs {error.name}; install boundlib with its extra, as in: pip install '.[embed]'"
        ) from None
    try:
        model = transformers.AutoModel.from_pretrained(name)
        if (model.main_input_name == "input_ids") != (kind == "text"):
            raise ValueError(f"it is not a model of {kind}")
        reader = transformers.AutoTokenizer if kind == "text" else transformers.AutoImageProcessor
        prepare = reader.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"the model {name!r} could not be loaded ({str(error).splitlines()[0]}); check the name and the "
            "connection to huggingface.co, or download the model elsewhere and give its folder"
        ) from None
    device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
    return prepare, model.requires_grad_(False).to(device)
