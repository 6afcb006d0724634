"""A pretrained sentence encoder on ONNX Runtime."""

import hashlib
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from lexicons.errors import InputError

logger = logging.getLogger(__name__)

FOLDER_NAME = "encoder"
MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
MAX_TOKENS = 128
MAX_CHARACTERS = 2000
_BATCH_TOKENS = 512


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length one. A row of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


class Encoder:
    """Averages a transformer's token vectors, as sentence-transformers models are trained to."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # A batch for each thread is quicker than all threads on one.
        options.log_severity_level = 4
        self.folder, self._threads = folder, threads
        try:
            tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE)
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                folder / MODEL_FILE, options, providers=["CPUExecutionProvider"]
            )
            with (folder / MODEL_FILE).open("rb") as file:
                self.version = hashlib.file_digest(file, "sha256").hexdigest()
            self.width = self._run([self._tokenizer.encode("water").ids]).shape[1]
        except Exception as error:  # Neither library has an error class more exact than this.
            reason = str(error).partition("\n")[0][:200]
            raise InputError(f"The sentence encoder does not run: {reason}") from error

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, float32 [texts, width]."""
        tokens = [self._tokenizer.encode(text[:MAX_CHARACTERS]).ids for text in texts]
        lengths = [len(ids) for ids in tokens]
        vectors = np.zeros((len(texts), self.width), dtype=np.float32)
        # Texts of one length go together, so that no work is spent on padding.
        by_length = sorted(np.flatnonzero(lengths), key=lengths.__getitem__)
        batches = []
        for length, group in groupby(by_length, key=lengths.__getitem__):
            rows, size = list(group), _BATCH_TOKENS // length
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]

        def fill(batch: list[int]) -> None:
            vectors[batch] = self._run([tokens[row] for row in batch])

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(fill, batches))
        return unit_rows(vectors)

    def _run(self, tokens: list[list[int]]) -> np.ndarray:
        ids = np.array(tokens, dtype=np.int64)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        inputs = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        return np.einsum("btw->bw", self._session.run(None, inputs)[0])


class Remembering:
    """Embeds each text once, and starts afresh when it holds more than `limit`."""

    def __init__(self, encoder: Encoder, limit: float = 10_000) -> None:
        self._encoder, self._limit = encoder, limit
        self.vectors: dict[str, np.ndarray] = {}

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        if len(self.vectors) > self._limit:
            self.vectors = {}
        new = sorted(set(texts) - self.vectors.keys())
        self.vectors.update(zip(new, self._encoder.embed(new), strict=True))
        return np.array([self.vectors[text] for text in texts])


def installed_encoder(data_dir: Path, threads: int = 1) -> Encoder | None:
    """The encoder that `fetch_encoder` left in the data folder, if any."""
    folder = data_dir / FOLDER_NAME
    return Encoder(folder, threads) if folder.is_dir() else None


def encoder_stamp(data_dir: Path) -> int | None:
    """Changes whenever the installed encoder is replaced. It is None if there is none."""
    folder = data_dir / FOLDER_NAME
    if not folder.is_dir():
        return None
    return max((file.stat().st_mtime_ns for file in folder.glob(MODEL_FILE)), default=-1)


def current_encoder(data_dir: Path) -> Encoder | None:
    """For workers: it is loaded once, and again when it is replaced. One that does not run counts as none."""
    return _load(data_dir, encoder_stamp(data_dir))


@lru_cache(maxsize=1)
def _load(data_dir: Path, stamp: int | None) -> Encoder | None:
    try:
        return installed_encoder(data_dir)
    except InputError:
        logger.warning("The sentence encoder does not run, so messages are read without it")
        return None
