"""How well the classifiers label examples that they were not fitted on. See docs/extraction.md."""

import random

import fake_server
from benchmarks.plugin.report import print_table
from fake_server.embed import cache
from fake_server.embed.encoder import Encoder
from fake_server.judge import corpus, weights
from fake_server.judge.labels import LABELS_OF, RULES, Label
from fake_server.judge.meaning import can_read, meaning_features, widest_model
from fake_server.judge.wording import wording_features

_HELD_OUT_SHARE = 0.2
_GROUPS = {"Rules": ("user", RULES), "Outcomes": ("assistant", (Label.OUTCOME,))}


def _figures(fitting, held_out, model):
    classifiers = weights.fit_all(fitting, model)
    judged = {role: [] for role in classifiers}
    for text, label in held_out:
        role = "user" if label in LABELS_OF["user"] else "assistant"
        meaning = meaning_features(model, text) if model and can_read(model, text) else None
        judged[role].append((label, classifiers[role].chances(wording_features(text), meaning)))
    everything = judged["user"] + judged["assistant"]
    figures = [len([label for label, chances in everything if chances.likeliest is label]) / len(everything)]
    for role, group in _GROUPS.values():
        taken = [label for label, chances in judged[role] if chances.of(*group) >= 0.5]
        right = [label for label in taken if label in group]
        present = [label for label, _ in judged[role] if label in group]
        figures += [len(right) / len(taken), len(right) / len(present)]
    return [f"{figure:.2f}" for figure in figures]


def main():
    fake_server.fetch_model()
    model = widest_model(Encoder(cache.prepared(fake_server.DEFAULT_MODEL)))
    examples = corpus.read_examples()
    random.Random(0).shuffle(examples)
    cut = round(len(examples) * _HELD_OUT_SHARE)
    held_out, fitting = examples[:cut], examples[cut:]
    columns = [f"{name}: {measure}" for name in _GROUPS for measure in ("precision", "recall")]
    print_table(
        [f"On {cut} examples", "Label right", *columns],
        [
            ["Wording and meaning", *_figures(fitting, held_out, model)],
            ["Wording alone", *_figures(fitting, held_out, None)],
        ],
    )


if __name__ == "__main__":
    main()
