import json
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dsh_neatmem.errors import Error, InputError
from dsh_neatmem.instructions import Instructions

quick = settings(derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck))

words = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r"), min_size=1, max_size=20)
contents = st.builds(lambda word, times: f"<{word * times}>", words, st.integers(1, 60))
entries = st.fixed_dictionaries(
    {
        "content": contents,
        "mode": st.sampled_from(["always", "auto"]),
        "priority": st.integers(0, 2),
        "enabled": st.sampled_from([True, True, True, False]),
        "updatedAt": st.integers(0, 3),
    }
)
stores = st.fixed_dictionaries(
    {
        "budgetChars": st.integers(800, 3000),
        "entries": st.lists(entries, max_size=12, unique_by=lambda entry: entry["content"]),
        "profiles": st.lists(contents, max_size=3, unique=True),
    }
)

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(
        ["", "a", "high", "auto", "st-default", "\ud83d", "0001-01-01", "9999-12-31T23:59", "２"]
    ),
    st.text(max_size=5),
)
anything = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=3)


def records(keys):
    return st.dictionaries(st.sampled_from(keys.split()), anything, max_size=5)


members = st.lists(
    records("id title Title name content when mode priority enabled tags setId updatedAt other") | anything,
    max_size=4,
)
messy_stores = st.builds(
    lambda top, lists: top | lists,
    records("rev enabled disabledUntil budgetChars activeSetId data other"),
    st.fixed_dictionaries({"entries": members}, optional={"profiles": members, "sets": members}),
)


@contextmanager
def store_holding(document):
    with tempfile.TemporaryDirectory() as home:
        store = Instructions(Path(home))
        store.path.parent.mkdir()
        store.path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
        yield store


@quick
@given(stores)
def test_each_enabled_item_is_sent_whole_and_in_order_or_counted_within_the_budget(document):
    with store_holding(document) as store:
        prompt, snapshot = store.prompt(), store.snapshot()
    assert len(prompt.text.encode("utf-16-le")) // 2 == prompt.used <= document["budgetChars"]
    items = snapshot["profiles"] + snapshot["entries"]
    sent = [item["content"] for item in items if item["status"] == "sent"]
    wanted = sorted(
        (entry for entry in document["entries"] if entry["enabled"]),
        key=lambda entry: (entry["mode"] == "auto", -entry["priority"], -entry["updatedAt"]),
    )
    assert len(sent) + prompt.omitted == len(wanted) + len(document["profiles"])
    assert [entry["content"] for entry in wanted] == [
        e["content"] for e in snapshot["entries"] if e["enabled"]
    ]
    rest = prompt.text
    for content in sent:
        _, found, rest = rest.partition("\n" + content)
        assert found
    assert bool(rest) == bool(prompt.omitted) == bool(prompt.warnings)


@quick
@given(stores)
def test_an_export_imported_elsewhere_gives_the_same_prompt(document):
    with store_holding(document) as source, store_holding({"budgetChars": document["budgetChars"]}) as target:
        target.import_text(source.export_text(), insist=True)
        assert target.prompt() == source.prompt()


# Few texts and names, so that twins, namesakes and reused names are common.
texts = st.sampled_from(["Use tabs.", "Use", "用中文回答", "One.\n\nTwo.", "password: Xk29fj3Lq0zz"])
names = st.sampled_from(["Default", "Client", "默认", "Work"])
scenarios = st.sampled_from(["", "writing Go", "writing C"])
places = st.integers(0, 9)


def item_at(store, place):
    items = store.snapshot()["entries"] + store.snapshot()["profiles"]
    return items[place % len(items)]["id"] if items else "nothing"


def step(operation, *strategies):
    return st.tuples(st.just(operation), *strategies)


steps = st.one_of(
    step(lambda store, text, when: store.add(text, when=when, insist=True), texts, scenarios),
    step(lambda store, text, name: store.add(text, title="Use", set_id=name, insist=True), texts, names),
    step(lambda store, text: store.add_profile(text, insist=True), texts),
    step(lambda store, place, text: store.edit(item_at(store, place), text, insist=True), places, texts),
    step(lambda store, place, name: store.edit(item_at(store, place), set_id=name), places, names),
    step(lambda store, place: store.edit(item_at(store, place), priority=2, tags="a, b"), places),
    step(lambda store, place: store.enable(item_at(store, place), enabled=False), places),
    step(lambda store, place: store.remove(item_at(store, place)), places),
    step(Instructions.create_set, names),
    step(Instructions.copy_set, names, names),
    step(Instructions.rename_set, names, names),
    step(Instructions.use_set, names),
    step(lambda store, name: store.delete_set(name, with_items=True), names),
    step(Instructions.set_budget, st.integers(800, 900)),
    step(Instructions.switch, st.booleans()),
    step(Instructions.mute, st.just(3600)),
)


@settings(quick, max_examples=60)
@given(st.lists(steps, min_size=8, max_size=20))
def test_export_wipe_and_import_give_the_same_store_and_importing_again_changes_nothing(history):
    def contents(store):
        return json.loads(store.export_text())["data"] | {"rev": None}

    with store_holding({}) as store:
        for operation, *arguments in history:
            with suppress(InputError):
                operation(store, *arguments)
        before, prompt, exported = contents(store), store.prompt(), store.export_text()
        for path in store.path.parent.iterdir():
            path.unlink()
        for _ in range(2):
            store.import_text(exported, insist=True)
            assert (contents(store), store.prompt()) == (before, prompt)


@settings(quick, max_examples=200)
@given(messy_stores)
def test_saving_a_messy_file_changes_nothing_that_it_meant(document):
    def meaning(snapshot):
        given_by_a_save = {"updatedAt": None, "hasMadeUpId": None}
        items = [item | given_by_a_save for item in snapshot["entries"] + snapshot["profiles"]]
        return snapshot["preview"], snapshot["budget"], sorted(items, key=lambda item: item["id"])

    with store_holding(document) as store:
        before = store.snapshot()
        json.dumps(before, ensure_ascii=False).encode()
        store.create_set("a new set")
        assert meaning(Instructions(store.path.parents[1]).snapshot()) == meaning(before)


@quick
@given(st.binary(max_size=30) | (messy_stores | anything).map(lambda value: json.dumps(value).encode()))
def test_no_file_makes_the_prompt_fail_or_an_import_crash(data):
    with store_holding(data) as store, store_holding({}) as target:
        prompt = store.prompt()
        assert len("".join([prompt.text, *prompt.warnings]).encode()) >= prompt.used
        try:
            saved, report = target.import_text(data)
        except Error:
            assert target.path.read_bytes() == b"{}"
        else:
            assert len(saved.snapshot["entries"] + saved.snapshot["profiles"]) == len(report.added)
