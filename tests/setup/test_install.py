"""`dsh-neatmem install` and `uninstall`."""

import json
import os
import stat
from importlib.metadata import version

import pytest

from dsh_neatmem.config import load_settings
from dsh_neatmem.dsh import profile
from dsh_neatmem.dsh.install import install, uninstall
from rigs import wait_until
from rigs.host import CLI
from tests.setup.steps import documented

URL = "http://127.0.0.1:1"  # recorded, never dialled


def settings_of(home):
    return load_settings(profile.row_config(home.path, "sdk"), profile.install_record(home.path, "sdk"))


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_first_install_chooses_the_bundled_server_and_says_so(home2):
    said = home2.cli("install", "--profile", "sdk").stdout
    assert "Server: bundled, because the profile names no server." in said
    assert profile.installed_profiles(home2.path) == ["sdk"]
    assert profile.installed_version(home2.path, "sdk") == version("dsh-neatmem")


@pytest.mark.parametrize("name", ["web", "acp", "headless", "sdk", "sdk-minimal"])
def test_a_new_profile_is_the_one_that_the_host_would_make_plus_our_row(home, tmp_path, name):
    home.install(profile=name)
    home.env["DSH_HOME"] = str(tmp_path)
    home.dsh("--profile", name, "--dump-default-config")
    assert profile.bundles(home.path, name) == [*profile.bundles(tmp_path, name), "dsh-neatmem"]
    settings = "profiles", name, "pnpm-workspace.yaml"
    assert home.path.joinpath(*settings).read_text() == tmp_path.joinpath(*settings).read_text()


def test_installing_again_changes_nothing_and_keeps_the_users_files(home2):
    home2.install(URL)
    folder = home2.path / "profiles" / "sdk"
    (folder / "cordis.patch.yml").write_text("# 我的设置\n- {id: timer, disabled: true}  # mine\n", "utf-8")
    manifest = json.loads((folder / "package.json").read_text())
    manifest["dsh"]["profile"]["bundles"].append("another")
    manifest["dependencies"]["another"] = "1.0.0"
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    before = files_of(home2.path)

    assert "Server: http://localhost:1, because the last install chose it" in home2.cli("install").stdout
    assert files_of(home2.path) == before


def test_the_choice_survives_an_override_of_the_row_and_an_uninstall(home2):
    home2.install(URL)
    home2.configure(topK=3)
    assert uninstall(home2.path, "sdk")
    install(home2.path, "sdk")
    assert (settings_of(home2).base_url, settings_of(home2).top_k) == (URL, 3)


def test_a_server_that_the_user_named_is_kept_even_against_the_option(home2):
    home2.configure(baseUrl=URL)
    assert install(home2.path, "sdk").reason == "baseUrl in your cordis.patch.yml names it"
    assert "server" not in profile.install_record(home2.path, "sdk")
    done = install(home2.path, "sdk", "bundled")
    assert (done.server, done.reason) == (
        "http://localhost:1",
        "baseUrl in your cordis.patch.yml outranks --server",
    )


def test_a_server_named_by_a_variable_is_not_backed_by_a_second_store(home2, monkeypatch):
    monkeypatch.setenv("DSH_NEATMEM_BASE_URL", URL)
    assert install(home2.path, "sdk").reason == "DSH_NEATMEM_BASE_URL names it"
    monkeypatch.delenv("DSH_NEATMEM_BASE_URL")
    assert settings_of(home2).server == "external"


def test_a_url_that_only_the_host_can_compute_counts_as_named(home2):
    home2.configure()
    patch = home2.path / "profiles/sdk/cordis.patch.yml"
    patch.write_text("- id: neatmem-dsh\n  config:\n    baseUrl: !!js ctx.get('vault').url\n")
    assert install(home2.path, "sdk").server == "external"


def test_changing_to_bundled_forgets_the_url(home2):
    home2.install(URL)
    home2.install("Bundled")
    assert profile.install_record(home2.path, "sdk").keys() == {"server", "python"}
    assert settings_of(home2).server == "bundled"


@pytest.mark.parametrize(
    ("arguments", "config", "message"),
    [
        (["--profile", "sdk", "--server", "localhost:1"], {}, "--server must be `bundled`, or an http://"),
        (["--profile", "../sdk"], {}, "cannot name a DSH profile"),
        ([], {}, "Name the DSH profile"),
        (["--profile", "sdk"], {"topk": 3}, "Did you mean topK?"),
    ],
)
def test_a_refused_install_names_the_cause_and_changes_nothing(home2, arguments, config, message):
    home2.configure(**config)
    before = files_of(home2.path)
    done = home2.cli("install", *arguments, check=False)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr
    assert files_of(home2.path) == before


def test_a_password_in_the_url_is_not_printed(home2):
    done = home2.cli("install", "--profile", "sdk", "--server", "http://ada:hunter2@127.0.0.1:1", "--json")
    assert json.loads(done.stdout)["server"] == "http://localhost:1"
    assert "hunter2" not in done.stdout + done.stderr


def test_a_model_that_cannot_be_had_leaves_a_working_install_and_a_warning(home2):
    home2.env |= {"DSH_NEATMEM_EMBEDDING_MODEL": "nobody/nothing", "HF_HUB_OFFLINE": "1"}
    assert "search is by words alone" in home2.cli("install", "--profile", "sdk").stdout
    assert profile.installed_profiles(home2.path) == ["sdk"]


@pytest.mark.skipif(os.name == "nt", reason="POSIX file modes")
def test_what_install_makes_is_private(home2):
    home2.install()
    record = profile.record_path(home2.path, "sdk")
    assert stat.S_IMODE(record.stat().st_mode) == 0o600
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in record.parents[:4]} == {0o700}


@pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege on Windows")
def test_installing_over_a_linked_checkout_leaves_the_checkout_alone(home2, tmp_path):
    (tmp_path / "precious.py").touch()
    link = home2.path / "profiles/sdk/node_modules/dsh-neatmem"
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path)
    home2.install()
    assert not link.is_symlink()
    assert [path.name for path in tmp_path.iterdir()] == ["precious.py"]


def test_uninstalling_twice_is_harmless(home2):
    home2.install()
    assert "Removed the plugin from profile sdk" in home2.cli("uninstall").stdout
    assert "nothing changed" in home2.cli("uninstall", "--profile", "sdk").stdout
    assert profile.bundles(home2.path, "sdk") == ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-sdk-app"]


@pytest.mark.parametrize("page", ["install.md", "moving-in.md"])
def test_every_section_with_commands_is_followed_by_some_test(request, page):
    tests = "".join(path.read_text("utf-8") for path in request.path.parent.glob("test_*.py"))
    assert documented(page)
    assert [heading for heading in documented(page) if f'"{page}", "{heading}"' not in tests] == []


def test_the_desktop_apps_profile_is_left_for_the_app_to_make(home2):
    refused = home2.run(CLI, "install", "--profile", "desktop", check=False)
    assert (refused.returncode, "Start it once" in refused.stderr) == (1, True)
    assert not (home2.path / "profiles" / "desktop").exists()

    made = {"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "the-app"]}}}
    (home2.path / "profiles" / "desktop").mkdir(parents=True)
    (home2.path / "profiles" / "desktop" / "package.json").write_text(json.dumps(made))
    home2.run(CLI, "install", "--profile", "desktop")
    assert profile.bundles(home2.path, "desktop") == ["@deepseek-ai/dsh-base", "the-app", "dsh-neatmem"]


@pytest.mark.parametrize("record", ["{}", '{"version": 1}', '{"version": 2, "config": {}}'])
def test_the_host_and_the_shell_refuse_the_same_install_records(home2, record):
    home2.install()
    profile.record_path(home2.path, "sdk").write_text(record)
    assert "is not in a format" in home2.run(CLI, "list", check=False).stderr
    with home2.open() as host:
        assert host.run("Hello").finish_reason == "completed"
        wait_until(lambda: "is not in a format" in host.stderr, "the remedy")
