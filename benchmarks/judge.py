"""How well the classifiers label examples that they were not fitted on. See docs/extraction.md."""

import random
from functools import cache, partial

import fake_server
from benchmarks.plugin.report import print_table
from fake_server.embed.cache import prepared
from fake_server.embed.encoder import Encoder
from fake_server.judge import corpus
from fake_server.judge.fitting import fit
from fake_server.judge.labels import LABELS_OF, RULES, Label
from fake_server.judge.meaning import meaning_features, widest_model
from fake_server.judge.wording import wording_features

_FOLDS = 5
_GROUPS = {"Rules": RULES, "Outcomes": (Label.OUTCOME,)}


def _cross_validated(examples, embed):
    """Each example's label, and its chances according to a classifier that was fitted without it."""
    judged = []
    for labels in LABELS_OF.values():
        own = [example for example in examples if example.label in labels]
        for fold in range(_FOLDS):
            classifier = fit(
                [example for number, example in enumerate(own) if number % _FOLDS != fold], embed
            )
            for text, label in own[fold::_FOLDS]:
                judged.append(
                    (label, classifier.chances(wording_features(text), embed(text) if embed else None))
                )
    return judged


def _figures(judged):
    figures = [len([label for label, chances in judged if chances.likeliest is label]) / len(judged)]
    for group in _GROUPS.values():
        taken = [label for label, chances in judged if chances.of(*group) >= 0.5]
        right = [label for label in taken if label in group]
        present = [label for label, _ in judged if label in group]
        figures += [len(right) / len(taken), len(right) / len(present)]
    return [f"{figure:.2f}" for figure in figures]


def main():
    fake_server.fetch_model()
    model = widest_model(Encoder(prepared(fake_server.DEFAULT_MODEL)))
    examples = corpus.read_examples()
    random.Random(0).shuffle(examples)
    embedders = {"Wording and meaning": cache(partial(meaning_features, model)), "Wording alone": None}
    columns = [f"{name}: {measure}" for name in _GROUPS for measure in ("precision", "recall")]
    print_table(
        ["Classifier", "Label right", *columns],
        [[name, *_figures(_cross_validated(examples, embed))] for name, embed in embedders.items()],
    )


if __name__ == "__main__":
    main()
