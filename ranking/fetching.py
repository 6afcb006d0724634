"""Puts a sentence encoder into the data folder, from Hugging Face or from another folder."""

import platform
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lexicons.errors import InputError
from ranking.encoder import FOLDER_NAME, MODEL_FILE, TOKENIZER_FILE, Encoder

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
# Later changes to these models do not reach an installation unseen. Any other model is taken as it is now.
REVISIONS = {
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ENGLISH_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
}

Progress = Callable[[int, int], object]  # It takes the bytes so far and in all, of the model's file.

_FOR_THIS_PROCESSOR = "qint8_arm64" if platform.machine() in ("arm64", "aarch64") else "quint8_avx2"
# Eight-bit weights come first: they are a quarter of the size, and faster.
_MODEL_PATHS = [
    f"{folder}{name}.onnx"
    for name in ("model_quantized", f"model_{_FOR_THIS_PROCESSOR}", "model")
    for folder in ("onnx/", "")
]
_UNRELATED = [
    "The well has run dry.",
    "My daughter plays football.",
    "Prices rose in March.",
    "Call a nurse!",
]
_MOST_ALIKE_WHEN_UNRELATED = 0.4


def default_model(languages: Sequence[str]) -> str:
    """The multilingual model, unless every message is English: then one of a fifth of its size will do."""
    return ENGLISH_MODEL if set(languages) == {"en"} else MULTILINGUAL_MODEL


def install_encoder(source: str, data_dir: Path, progress: Progress | None = None) -> Path:
    """The encoder in use is replaced only by one that has been seen to work."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    target = data_dir / FOLDER_NAME
    with tempfile.TemporaryDirectory(dir=data_dir) as scratch:
        folder, draft = Path(source).expanduser(), Path(scratch, "new")
        if not folder.is_dir():
            folder = _download(source, Path(scratch, "download"), progress)
        present = [path for path in [*_MODEL_PATHS, TOKENIZER_FILE] if (folder / path).is_file()]
        draft.mkdir()
        shutil.copyfile(folder / _model_path(source, present), draft / MODEL_FILE)
        shutil.copyfile(folder / TOKENIZER_FILE, draft / TOKENIZER_FILE)
        _check_scale(source, Encoder(draft))
        if target.exists():
            target.rename(Path(scratch, "old"))
        draft.rename(target)
    return target


def _model_path(source: str, files: Collection[str]) -> str:
    path = next((path for path in _MODEL_PATHS if path in files), None)
    if path is None or TOKENIZER_FILE not in files:
        raise InputError(
            f"{source} needs both onnx/{MODEL_FILE} and {TOKENIZER_FILE}. "
            f"Name an ONNX export, such as {ENGLISH_MODEL}."
        )
    return path


def _download(name: str, folder: Path, progress: Progress | None) -> Path:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise InputError(f"{name} is neither a folder nor a model's name, such as {ENGLISH_MODEL}.")
    from huggingface_hub import hf_hub_download, list_repo_files

    revision = REVISIONS.get(name)
    try:
        model_path = _model_path(name, list_repo_files(name, revision=revision))
        bar = _reporting_to(progress) if progress else None
        hf_hub_download(name, model_path, revision=revision, local_dir=folder, tqdm_class=bar)
        hf_hub_download(name, TOKENIZER_FILE, revision=revision, local_dir=folder)
    except InputError:
        raise
    except Exception as error:  # The client passes on the errors of whichever HTTP library it uses.
        raise InputError(
            f"Could not download {name} ({type(error).__name__}). "
            "Check the name and the connection, or give a folder."
        ) from error
    return folder


def _reporting_to(progress: Progress) -> type:
    from tqdm import tqdm

    class Bar(tqdm):
        def display(self, *_: Any, **__: Any) -> None:
            progress(int(self.n), int(self.total or 0))

    return Bar


def _check_scale(source: str, encoder: Encoder) -> None:
    """Some models put all cosines near one, which would pass every reply as on topic."""
    vectors = encoder.embed(_UNRELATED)
    if not (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean() < _MOST_ALIKE_WHEN_UNRELATED:
        raise InputError(f"{source} finds unrelated sentences alike, so it cannot tell what is off topic.")
