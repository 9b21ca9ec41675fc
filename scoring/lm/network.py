"""A transformer and its tokenizer, loaded safely and run only as far as a question needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from .linear import use_onednn
from .spans import Span

# Large enough for efficient matrix products, and small enough that the logits take little memory.
BATCH_TOKENS = 1024


@dataclass(frozen=True)
class Tokens:
    """A tokenized text, whose target is `ids[start:stop]`.

    The target is empty if the text is too long for the model, or its vocabulary cannot spell it.
    """

    ids: tuple[int, ...]
    start: int
    stop: int


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide transformers' progress bars and its reports on weights that we do not use."""
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def best_device() -> torch.device:
    """The GPU if there is one, and otherwise the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


class Transformer:
    """A masked or causal model from a folder. It reads safetensors only and runs no code there."""

    def __init__(self, folder: Path, *, masked: bool, bfloat16: bool = False) -> None:
        kind = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
        safely = {"trust_remote_code": False, "local_files_only": True}
        with _quiet():
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **safely)
            model, report = kind.from_pretrained(
                folder,
                use_safetensors=True,
                attn_implementation="eager",  # a config could name code on the hub in its place
                dtype=torch.float32,
                output_loading_info=True,
                **safely,
            )
        # transformers makes up what a folder lacks: random weights, or an empty vocabulary.
        if report["missing_keys"]:
            raise ValueError(f"its files lack the weights {min(report['missing_keys'])}")
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise ValueError("its tokenizer's files are missing")
        self.device, self.bfloat16 = best_device(), bfloat16
        self.model: Any = model.to(self.device).eval()
        self.model.config.use_cache = False
        if self.device.type == "cpu" and torch.backends.mkldnn.is_available():
            use_onednn(self.model, torch.bfloat16 if bfloat16 else torch.float32)
        positions = getattr(model.config, "max_position_embeddings", None) or 2048
        self.max_tokens: int = min(self.tokenizer.model_max_length, positions)

    def tokenize(self, spans: Sequence[Span], *, special_tokens: bool) -> list[Tokens]:
        """Tokenize each whole text, and find the tokens that overlap its target."""
        found = self.tokenizer(
            ["".join(span) for span in spans],
            add_special_tokens=special_tokens,
            return_offsets_mapping=True,
            split_special_tokens=True,  # a user's "<mask>" stays text
            verbose=False,
        )
        tokens, unknown = [], self.tokenizer.unk_token_id
        for span, ids, offsets in zip(
            spans, found["input_ids"], found["offset_mapping"], strict=True
        ):
            # The space before the target belongs to it, even where it is a token of its own.
            first, last = len(span.before.rstrip(" ")), len(span.before) + len(span.target)
            inside = [at for at, (a, b) in enumerate(offsets) if b > first and a < last]
            start, stop = (inside[0], inside[-1] + 1) if inside else (0, 0)
            if len(ids) >= self.max_tokens or unknown in ids[start:stop]:
                start = stop = 0
            tokens.append(Tokens(tuple(ids), start, stop))
        return tokens

    def log_probabilities(
        self, rows: Sequence[int], positions: Sequence[int], **inputs: torch.Tensor
    ) -> torch.Tensor:
        """Run a batch, and return the distribution over tokens at each (row, position).

        The output layer is a third of a small model, so it is applied at those places only.
        """
        places = (list(rows), list(positions))
        hook = self.model.get_output_embeddings().register_forward_pre_hook(
            lambda _, arguments: (arguments[0][places][None],)
        )
        try:
            with torch.inference_mode():
                logits = self.model(**{k: v.to(self.device) for k, v in inputs.items()}).logits
        finally:
            hook.remove()
        return torch.log_softmax(logits[0].float(), dim=-1)
