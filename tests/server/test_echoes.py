from pathlib import Path

import pytest

import fake_server
from fake_server.embed import cache
from fake_server.embed.encoder import Encoder
from fake_server.extract.echoes import is_echo
from fake_server.extract.models import closeness_by
from rigs.contradictions import read_pairs

PAIRS = read_pairs(Path(__file__).with_name("echoes.txt"))


@pytest.fixture(scope="module")
def closeness():
    fake_server.fetch_model()
    return closeness_by(Encoder(cache.prepared(fake_server.DEFAULT_MODEL)))


def test_the_models_tell_a_rewording_from_news(closeness):
    wrong = [said for label, known, said in PAIRS if is_echo(said, known, closeness) != (label == "echo")]
    assert wrong == []


def test_with_no_model_news_is_never_taken_for_an_echo():
    assert [said for label, known, said in PAIRS if label == "news" and is_echo(said, known, None)] == []
