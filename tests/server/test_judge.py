"""The classifiers: that what ships is current, that they judge unseen sentences, and on any model."""

from collections import Counter

import pytest

import fake_server
from fake_server.judge import corpus, fitting, weights
from fake_server.judge.judge import Judge, judge_prompt
from fake_server.judge.labels import LABELS_OF, PROMPT_LABELS, RULES, USER_LABELS, Label
from fake_server.judge.meaning import widest_model
from fake_server.judge.wording import wording_features
from tests.server.judges import default_judge, encoder_of
from tests.server.rig import SMALL_MODEL


def test_the_shipped_classifiers_are_fitted_on_todays_examples_and_default_model():
    encoder = encoder_of(fake_server.DEFAULT_MODEL)
    paths = [weights.shipped_path(widest_model(encoder)), weights.shipped_prompts_path(encoder.identity)]
    fitted = {path: weights.fitted_on(path) for path in weights.SHIPPED.iterdir()}
    current = corpus.digest(corpus.read_examples())
    assert fitted == dict.fromkeys([weights.WORDING, *paths], current), "run: python -m fake_server.judge"


def test_every_label_has_examples_and_no_sentence_has_two_labels_of_one_speaker():
    examples = set(corpus.read_examples())
    assert {example.label for example in examples} == set(Label)
    for labels in (*LABELS_OF.values(), PROMPT_LABELS):
        counts = Counter(example.text for example in examples if example.label in labels)
        assert [text for text, count in counts.items() if count > 1] == []


def test_wording_alone_tells_most_rules_that_it_was_not_fitted_on():
    examples = [example for example in corpus.read_examples() if example.label in USER_LABELS]
    classifier = fitting.fit([example for number, example in enumerate(examples) if number % 5])
    found = Counter(
        (label in RULES, classifier.chances(wording_features(text)).of(*RULES) >= 0.5)
        for text, label in examples[::5]
    )
    assert found[True, True] > 2 * found[True, False]
    assert found[True, True] > 2 * found[False, True]


@pytest.mark.parametrize(
    ("sentence", "label"),
    [
        ("Меня зовут Иван, я живу в Казани.", Label.USER_FACT),
        ("コミットメッセージは必ず日本語で書いてください。", Label.PROJECT_RULE),
        ("Corrige el error en el login.", Label.REQUEST),
    ],
)
def test_languages_that_have_no_examples_come_along_with_the_model(sentence, label):
    assert default_judge().weigh(sentence).likeliest is label


def test_another_model_is_fitted_once_and_again_if_its_file_is_damaged(tmp_path, monkeypatch):
    encoder = encoder_of(SMALL_MODEL)
    few_examples = corpus.read_examples()[::8]
    monkeypatch.setattr(corpus, "read_examples", lambda: few_examples)
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path))
    unsure = "the cron job lives on the old box"
    first = Judge(encoder).weigh(unsure)
    assert first != Judge(None).weigh(unsure)
    [stored] = tmp_path.rglob("*.npz")
    written = stored.stat().st_mtime_ns

    assert Judge(encoder).weigh(unsure) == first
    assert stored.stat().st_mtime_ns == written
    stored.write_bytes(stored.read_bytes()[:500])
    judge = Judge(encoder)
    assert judge.weigh(unsure) == first
    # This model cannot read Chinese, which is then judged by its wording.
    assert judge.weigh("缓存放在旧机器上") == judge.glance("缓存放在旧机器上")


@pytest.mark.parametrize(
    ("prompt", "wants"),
    [
        ("Which broker did we settle on for the job queue?", Label.WANTS_HISTORY),
        ("我上回说的那家牙科诊所叫什么来着", Label.WANTS_HISTORY),
        ("Any good hiking boots you'd recommend for my trip?", Label.WANTS_ADVICE),
        ("Can we move the logout link into the avatar menu?", Label.WANTS_WORK),
        ("把订单列表改成分页加载", Label.WANTS_WORK),
        ("Explain how a transistor works.", Label.WANTS_KNOWLEDGE),
    ],
)
def test_what_a_prompt_wants_is_told_with_the_default_models_and_with_none(prompt, wants):
    encoder = encoder_of(fake_server.DEFAULT_MODEL)
    assert judge_prompt(prompt, encoder, encoder.embed(prompt)[0]).likeliest is wants
    assert judge_prompt(prompt).likeliest is wants


def test_with_another_model_a_prompt_is_judged_by_its_wording():
    encoder, prompt = encoder_of(SMALL_MODEL), "Where do the nightly dumps go?"
    assert judge_prompt(prompt, encoder, encoder.embed(prompt)[0]) == judge_prompt(prompt)
