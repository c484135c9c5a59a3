"""Where fitted classifiers are kept. Those for the default model ship; another model's are fitted once."""

import logging
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fake_server.embed.cache import prepared_folder
from fake_server.judge import corpus
from fake_server.judge.classifier import Classifier
from fake_server.judge.corpus import Example
from fake_server.judge.fitting import fit
from fake_server.judge.labels import LABELS_OF, PROMPT_LABELS, Judged, Label
from fake_server.judge.meaning import can_read, meaning_features

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder, Model

log = logging.getLogger("fake_server")

FORMAT = 1
SHIPPED = Path(__file__).with_name("fitted")
WORDING = SHIPPED / "wording.npz"

Classifiers = Mapping[Judged, Classifier]

# Weights of wording are stored as whole multiples of this, which keeps the files small.
_WEIGHT_STEP = 1 / 16


def shipped_path(model: "Model") -> Path:
    return SHIPPED / f"{model.identity}.npz"


def shipped_prompts_path(identity: str) -> Path:
    """`identity` is an encoder's."""
    return SHIPPED / f"prompts-{identity.replace(',', '-')}.npz"


@cache
def for_prompts(identity: str) -> Classifier | None:
    """No search can wait for a fit, so only the default models have one."""
    path = shipped_prompts_path(identity)
    return _load(path)["prompt"] if path.exists() else None


@cache
def for_wording() -> Classifiers:
    return _load(WORDING)


def for_model(model: "Model") -> Classifiers:
    if shipped_path(model).exists():
        return _load(shipped_path(model))
    examples = corpus.read_examples()
    path = prepared_folder("judge") / f"v{FORMAT}-{model.identity}-{corpus.digest(examples)}.npz"
    try:
        return _load(path)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        log.info("Fitting the judge to the embedding model. This is done once.")
    classifiers = fit_all(examples, model)
    try:
        save(path, classifiers, examples)
    except OSError as error:
        log.warning("The judge will be fitted again at the next start: %s", error)
        return classifiers
    # As stored, so that this run judges exactly as later ones will.
    return _load(path)


def fit_all(examples: Sequence[Example], model: "Model | None") -> Classifiers:
    embed = partial(meaning_features, model) if model else None
    if model:
        examples = [example for example in examples if can_read(model, example.text)]
    return {
        role: fit([example for example in examples if example.label in labels], embed)
        for role, labels in LABELS_OF.items()
    }


def fit_prompts(examples: Sequence[Example], encoder: "Encoder | None") -> Classifiers:
    """A prompt's meaning is the vector that a search has of it anyway."""
    embed = (lambda text: encoder.embed(text)[0]) if encoder else None
    return {"prompt": fit([example for example in examples if example.label in PROMPT_LABELS], embed)}


def save(path: Path, classifiers: Classifiers, examples: Sequence[Example]) -> None:
    arrays = {"format": np.array(FORMAT), "examples": np.array(corpus.digest(examples))}
    for role, classifier in classifiers.items():
        arrays |= {
            f"{role}.labels": np.array(classifier.labels),
            f"{role}.vocabulary": np.frombuffer("\n".join(classifier.vocabulary).encode(), np.uint8),
            f"{role}.wording": np.rint(classifier.wording_weights / _WEIGHT_STEP).astype(np.int16),
            f"{role}.meaning": classifier.meaning_weights,
            f"{role}.bias": classifier.bias,
        }
    path.parent.mkdir(parents=True, exist_ok=True)
    # Another process may be reading it, so it appears whole.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial_file = Path(folder, path.name)
        np.savez_compressed(partial_file, allow_pickle=False, **arrays)
        partial_file.replace(path)


def fitted_on(path: Path) -> str:
    """The digest of the examples that the file's classifiers were fitted on."""
    with np.load(path) as arrays:
        return str(arrays["examples"])


def _load(path: Path) -> Classifiers:
    classifiers = {}
    with np.load(path) as arrays:
        for role in (name.removesuffix(".labels") for name in arrays if name.endswith(".labels")):
            features = arrays[f"{role}.vocabulary"].tobytes().decode().split("\n")
            classifiers[role] = Classifier(
                labels=[Label(name) for name in arrays[f"{role}.labels"]],
                vocabulary={feature: row for row, feature in enumerate(features)},
                wording_weights=arrays[f"{role}.wording"].astype(np.float32) * _WEIGHT_STEP,
                meaning_weights=arrays[f"{role}.meaning"],
                bias=arrays[f"{role}.bias"],
            )
    return classifiers
