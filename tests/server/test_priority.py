"""Background work gives way to searches, and its results are the same for it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest

import fake_server
from fake_server import priority as priority_module
from fake_server.embed import cache
from fake_server.embed.encoder import Encoder
from fake_server.priority import Priority, Urgency, interruptible
from fake_server.store.database import Database
from tests.server.rig import SMALL_MODEL, mounted


@pytest.fixture(scope="module")
def encoder():
    fake_server.fetch_model(SMALL_MODEL)
    return Encoder(cache.prepared(SMALL_MODEL))


@pytest.fixture
def endless_pauses(monkeypatch):
    monkeypatch.setattr(priority_module, "_LONGEST_PAUSE_S", dict.fromkeys(Urgency, 3600))


@pytest.mark.parametrize(
    ("served", "to"),
    [(Urgency.SEARCH, Urgency.SEARCH), (Urgency.SEARCH, Urgency.REQUEST), (Urgency.REQUEST, Urgency.REQUEST)],
)
def test_work_pauses_until_what_is_more_urgent_has_been_served(endless_pauses, served, to):
    priority = Priority()
    with ThreadPoolExecutor(1) as pool:
        with priority.serving(served):
            pausing = pool.submit(priority.give_way, to)
            with pytest.raises(TimeoutError):
                pausing.result(0.1)
        pausing.result()


def test_work_that_a_request_waits_for_does_not_wait_for_that_request(endless_pauses):
    priority = Priority()
    with ThreadPoolExecutor(1) as pool, priority.serving(Urgency.REQUEST):
        assert pool.submit(priority.give_way).exception(60) is None


@pytest.mark.parametrize(
    ("served", "is_yielding", "is_interrupted"),
    [(Urgency.SEARCH, True, True), (Urgency.REQUEST, True, False), (Urgency.SEARCH, False, False)],
)
def test_only_a_search_interrupts_and_only_work_that_yields(served, is_yielding, is_interrupted):
    priority, interrupted = Priority(), threading.Event()
    yielding = priority if is_yielding else Priority()
    with yielding.yielding(), interruptible(interrupted.set), priority.serving(served):
        assert interrupted.is_set() == is_interrupted


def test_a_failure_that_no_search_caused_is_raised():
    with pytest.raises(OSError, match="full"), Priority().yielding(), interruptible(lambda: None):
        raise OSError("full")


def test_a_model_that_searches_keep_interrupting_gives_the_same_vector_and_prints_nothing(encoder, capfd):
    text, priority = "We deploy on Tuesdays.", Priority()
    expected = encoder.embed(text)[0]
    session = encoder.models[0].network._session
    run = session.run

    def run_as_a_search_comes(*arguments):
        with priority.serving(Urgency.SEARCH):
            return run(*arguments)

    with mock.patch.object(session, "run", side_effect=run_as_a_search_comes) as runs, priority.yielding():
        assert np.array_equal(encoder.embed(text)[0], expected)
    assert runs.call_count == 2
    assert capfd.readouterr().err == ""


async def test_each_memory_of_an_import_gets_the_vector_that_it_would_get_alone(tmp_path, encoder):
    texts = [f"Room {number} has {'a very ' * (number % 7)}old printer." for number in range(100)]
    async with mounted(tmp_path, SMALL_MODEL) as server:
        await server.note(*texts)
        await server.recall("Where is the printer?")
        await server.embedded()
    database = Database(tmp_path)
    with database.read() as db:
        stored = dict(db.execute("SELECT text, vector FROM vectors JOIN memories USING (doc)"))
    database.close()
    assert stored == {text: encoder.pack(encoder.embed(text)[0]) for text in texts}
