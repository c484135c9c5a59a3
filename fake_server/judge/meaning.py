"""The features of a sentence's meaning, as an embedding model reads it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fake_server.text.ends import text_ends

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder, Model

Floats = NDArray[np.float32]

# Time grows with length, and what a sentence does shows at its ends.
_READ_CHARS = 120


def widest_model(encoder: "Encoder") -> "Model":
    """The model that reads the most scripts. A second one beside it gained nothing on held-out examples."""
    return max(encoder.models, key=lambda model: len(model.scripts))


def can_read(model: "Model", sentence: str) -> bool:
    from fake_server.embed.encoder import script_of

    return script_of(sentence) in model.scripts


def meaning_features(model: "Model", sentence: str) -> Floats:
    """The vectors of the whole sentence, of its average token, and of its first word, which shows its mood.

    Search's own embedding will not do: it removes what tells a statement from a request.
    """
    # Capitals and a full stop show how carefully someone types, and not what they mean.
    plain = sentence.lower().rstrip(".。")
    states = model.network.read(text_ends(plain, _READ_CHARS))
    first_word = states[min(1, len(states) - 1)]
    return np.concatenate([states[0], states.mean(axis=0), first_word], dtype=np.float32)
