"""Reading a profile gives what the host would give the plugin."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.dsh import profile
from dsh_neatmem.dsh.patches import read_patches
from dsh_neatmem.errors import ConfigError, InputError

ROW = "- id: neatmem-dsh\n  config:\n"


def write_patch(home, text, name="sdk"):
    path = home / "profiles" / name / "cordis.patch.yml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("named", "expected"),
    [("", "~/.dsh"), ("  ", "~/.dsh"), ("~", "~"), ("~/家 里", "~/家 里"), ("a/../b", "b"), ("~x", "./~x")],
)
def test_the_home_is_resolved_as_the_host_resolves_it(monkeypatch, named, expected):
    monkeypatch.setenv("DSH_HOME", named)
    literal = Path(expected) if expected.startswith(".") else Path(expected).expanduser()
    assert profile.dsh_home() == literal.absolute()


def test_the_config_is_the_one_that_the_real_host_hands_over(home, monkeypatch):
    monkeypatch.setenv("TEAM", "blue")
    monkeypatch.setenv("EMPTY", "")
    home.install()
    bridge = profile.installed_bundle(home.path, "sdk") / "dsh_neatmem/bridge/bridge.js"
    bridge.write_text("export async function apply(_, config) { console.error(JSON.stringify(config)) }")
    write_patch(home.path, ROW + "    replacedWhole: 1\n")
    scalars = [
        "no",
        "on",
        "010",
        "0x1F",
        "0o17",
        "1e3",
        ".5",
        "-3",
        "1:30",
        "2027-01-02",
        "True",
        "~",
        "'5'",
        "张三",
    ]
    scripts = [
        "process.env.TEAM",
        "process.env.UNSET",
        "process.env['UNSET'] ?? 'x'",
        "process.env.EMPTY ?? 'x'",
        'process.env.EMPTY || "x"',
    ]
    values = [*scalars, *(f"!!js {script}" for script in scripts)]
    text = "\ufeff# for every profile\n" + ROW + "".join(f"    k{n}: {v}\n" for n, v in enumerate(values))
    text += "- {id: neatmem-dsh, name: another-plugin, config: {skipped: 1}}\n"
    (home.path / "cordis.patch.yml").write_bytes(text.replace("\n", "\r\n").encode())

    with home.open() as host:
        pass

    [handed] = [json.loads(line) for line in host.stderr.splitlines() if line.startswith("{")]
    assert profile.row_config(home.path, "sdk") == handed
    assert len(handed) == len(values) - 1


def test_an_expression_that_only_the_host_can_run_is_never_guessed(tmp_path, monkeypatch):
    write_patch(tmp_path, ROW + "    userId: !!js os.userInfo().username\n    topK: 2\n")
    with pytest.raises(ConfigError, match=r"userId .* Set DSH_NEATMEM_USER_ID"):
        profile.row_config(tmp_path, "sdk")
    monkeypatch.setenv("DSH_NEATMEM_USER_ID", "ada")
    assert profile.row_config(tmp_path, "sdk") == {"topK": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROW + "    apiKey: 'hunter2\n", r"cordis\.patch\.yml, line 4 is not valid YAML"),
        (ROW + "\tapiKey: hunter2\n", "line 3 is not valid YAML"),
        (ROW + "    topK: 1\n    topK: 2\n", "line 3 .* given twice"),
        ("[]\n" + ROW, "line 2 is not valid YAML"),
        ("id: neatmem-dsh\n", "must be a list of entries"),
        ("- insert: neatmem-dsh\n", "must be a list of entries"),
        (ROW + "    - topK: 3\n", "must be `key: value` lines"),
    ],
)
def test_a_broken_patch_is_named_with_its_place_and_none_of_its_text(tmp_path, text, message):
    write_patch(tmp_path, text)
    with pytest.raises(ConfigError, match=message) as caught:
        profile.row_config(tmp_path, "sdk")
    assert "hunter2" not in str(caught.value)


PIECES = ["- ", "id: ", "neatmem-dsh", "insert: ", "config: ", "name: ", "\n", "  ", "[", "]", "{", "}", ","]
PIECES += ["!!js ", "!!int ", "!!bool ", "!!float ", "!!map ", "&a ", "*a", "0x", "1", "? ", "'", "\x00"]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_patch_text_gives_a_config_or_a_config_error(tmp_path_factory, text):
    home = tmp_path_factory.getbasetemp() / "fuzzed"
    write_patch(home, text)
    try:
        assert isinstance(profile.row_config(home, "sdk"), dict)
    except ConfigError as error:
        assert "cordis.patch.yml" in str(error) or "!!js" in str(error)


def test_an_empty_home_has_nothing(tmp_path):
    assert profile.installed_profiles(tmp_path) == profile.predecessors(tmp_path, "web") == []
    assert profile.row_config(tmp_path, "web") == profile.install_record(tmp_path, "web") == {}
    assert profile.installed_version(tmp_path, "web") is None
    assert read_patches(tmp_path / "absent.yml") == []


def test_a_record_from_a_later_version_is_refused(home2):
    home2.install()
    profile.record_path(home2.path, "sdk").write_text('{"version": 2, "config": {}}')
    with pytest.raises(ConfigError, match="Upgrade dsh-neatmem"):
        profile.install_record(home2.path, "sdk")


@pytest.mark.parametrize("name", ["", ".", "..", "node_modules", "a/b", "a\\b"])
def test_a_profile_name_cannot_leave_the_profiles_folder(tmp_path, name):
    with pytest.raises(InputError, match="cannot name a DSH profile"):
        profile.profile_dir(tmp_path, name)
