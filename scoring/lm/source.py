"""Finding a language model's files, on the Hugging Face hub or in a folder, without loading it."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import xxhash

from ...schema.errors import OptionError, needs_extra
from ...schema.files import checksum
from .. import cache
from .settings import RECOMMENDED

_WEIGHTS = "model*.safetensors"
_OTHER_FILES = ("*.json", "merges.txt", "vocab.txt", "*.model")
_MASKED, _CAUSAL = ("ForMaskedLM", "ForPreTraining"), ("ForCausalLM", "LMHeadModel")


@dataclass(frozen=True)
class ModelSource:
    """Where a model is, and which one it is."""

    name: str
    folder: Path
    revision: str  # the hub's commit, or for a folder a hash of its files
    weights_digest: str  # the same for a model on the hub and a copy of it in a folder
    masked: bool


def find_model(name: str) -> ModelSource:
    """A folder, or else NAME or NAME@REVISION on the hub, which is downloaded at first use."""
    local = Path(name).expanduser()
    if local.is_file():
        raise OptionError(f"{name} is a file. Give --lm the folder that holds the model.")
    is_local = local.is_dir()
    folder = local if is_local else _download(name)
    masked = _is_masked(name, folder)
    if not (weights := sorted(folder.glob(_WEIGHTS))):
        raise OptionError(
            f"{name} has no model.safetensors. Other formats can run code when they are loaded, "
            "so themafit does not read them. Save the model again with save_pretrained()."
        )
    if not is_local:
        return ModelSource(name.partition("@")[0], folder, folder.name, _digest(weights), masked)
    others = sorted(file for pattern in _OTHER_FILES for file in folder.glob(pattern))
    return ModelSource(name, folder, _digest(weights + others), _digest(weights), masked)


def _download(name: str) -> Path:
    with needs_extra("lm", "--lm"):
        from huggingface_hub import errors, snapshot_download

    repository, _, revision = name.partition("@")
    fetch = partial(
        snapshot_download,
        repository,
        revision=revision or None,
        allow_patterns=[_WEIGHTS, *_OTHER_FILES],
        ignore_patterns="*/*",
    )
    # A model that is here already stays at its revision, so that scores do not change unasked.
    with suppress(OSError, ValueError):
        if _is_complete(folder := Path(fetch(local_files_only=True))):
            return folder
    try:
        return Path(fetch())
    except errors.HFValidationError:
        cause = "and it is no name of a model on the Hugging Face hub"
    except Exception as error:  # the hub's client raises its own errors and its HTTP library's
        cause = f"and the Hugging Face hub did not supply it ({first_line(error)})"
    raise OptionError(
        f"there is no folder {name!r}, {cause}. Check the name and your connection. "
        f"The recommended model is {RECOMMENDED}."
    )


def _is_complete(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    weights = {"model.safetensors"}
    if index.exists():
        weights = set(json.loads(index.read_bytes())["weight_map"].values())
    return all((folder / file).exists() for file in ("config.json", "tokenizer.json", *weights))


def first_line(error: Exception) -> str:
    """The gist of a library's long message."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")


def _is_masked(name: str, folder: Path) -> bool:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        architecture = str((config.get("architectures") or ["model of no stated kind"])[0])
    except (OSError, ValueError, AttributeError) as error:
        raise OptionError(
            f"cannot read config.json of the language model {name} ({first_line(error)}). "
            "Give the folder that save_pretrained() wrote."
        ) from None
    if config.get("is_encoder_decoder") or not architecture.endswith(_MASKED + _CAUSAL):
        raise OptionError(
            f"{name} is a {architecture}, and --lm needs a masked or causal language model, "
            f"such as {RECOMMENDED}."
        )
    if config.get("quantization_config"):  # transformers may fetch code to run these
        raise OptionError(f"{name} is quantised. Use the model that it was made from.")
    return architecture.endswith(_MASKED)


def _digest(files: list[Path]) -> str:
    """A hash of the files' content, which is computed again only when one of them changes."""
    states = [(os.path.realpath(file), file.stat()) for file in files]
    key = [(path, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in states]

    def compute() -> cache.Arrays:
        joined = " ".join(map(checksum, files)).encode()
        return {"digest": pa.array([xxhash.xxh3_64_hexdigest(joined)])}

    return str(cache.cached("lm-digest", key, compute)["digest"][0].as_py())
