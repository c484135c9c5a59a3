"""The judge that extraction asks about each sentence."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from fake_server.judge import weights
from fake_server.judge.labels import ASSISTANT_LABELS, PASSING, Chances, Label, Role
from fake_server.judge.meaning import Floats, can_read, meaning_features, widest_model
from fake_server.judge.wording import wording_features

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder

# Enough for the messages of a few exchanges, each of which is read again as the next one's background.
_REMEMBERED_SENTENCES = 1000
# Where wording alone is this sure, nothing is embedded. Set on the tuning conversations.
_SURE = 0.85
# More is asked before a sentence is dropped unread, since a short rule is worded much like a request.
_SURELY_PASSING = 0.93
# An embedding mostly tells a sentence's topic, and so misleads on topics that no example has. Giving
# wording this much of a second say found more rules among real prompts, at the same number of false ones.
_WORDING_SHARE = 0.3


def judge_prompt(prompt: str, encoder: "Encoder | None" = None, vector: Floats | None = None) -> Chances:
    """What a whole prompt wants. `vector` is the one that `encoder` gave it."""
    with_meaning = weights.for_prompts(encoder.identity) if encoder and vector is not None else None
    if with_meaning:
        return with_meaning.chances(wording_features(prompt), vector)
    return weights.for_wording()["prompt"].chances(wording_features(prompt))


class Judge:
    """Tells what sentences do. Make one for each encoder and keep it; threads may share it."""

    def __init__(self, encoder: "Encoder | None") -> None:
        self._model = widest_model(encoder) if encoder else None
        self._with_meaning = weights.for_model(self._model) if self._model else {}
        self._glance = lru_cache(_REMEMBERED_SENTENCES)(self._judge_wording)
        self._weigh = lru_cache(_REMEMBERED_SENTENCES)(self._judge_meaning)

    @cached_property
    def by_wording(self) -> "Judge":
        """A judge that embeds nothing."""
        return Judge(None)

    def glance(self, sentence: str, role: Role = "user") -> Chances:
        """A judgement by wording alone, which is much faster and less often right."""
        return self._glance(sentence, role)

    def weigh(self, sentence: str, role: Role = "user") -> Chances:
        """The best judgement: by wording and by meaning, if there is a model that reads the sentence."""
        return self._weigh(sentence, role)

    def chance(self, sentence: str, *labels: Label) -> float:
        """The probability that the sentence has one of `labels`. It is embedded only if that is in doubt."""
        role: Role = "assistant" if labels[0] in ASSISTANT_LABELS else "user"
        by_wording = self.glance(sentence, role).of(*labels)
        if not 1 - _SURE < by_wording < _SURE:
            return by_wording
        return self.weigh(sentence, role).of(*labels)

    def _judge_wording(self, sentence: str, role: Role) -> Chances:
        return weights.for_wording()[role].chances(wording_features(sentence))

    def _judge_meaning(self, sentence: str, role: Role) -> Chances:
        glance = self.glance(sentence, role)
        if self._model is None or not can_read(self._model, sentence):
            return glance
        if glance.of(glance.likeliest) >= _SURE or glance.of(*PASSING) >= _SURELY_PASSING:
            return glance
        meaning = meaning_features(self._model, sentence)
        chances = self._with_meaning[role].chances(wording_features(sentence), meaning)
        return chances.blended(glance, _WORDING_SHARE)
