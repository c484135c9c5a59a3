import pytest

from dsh_neatmem.config import load_settings
from dsh_neatmem.errors import ConfigError


def test_the_defaults_are_those_of_the_typescript_client_but_for_more_hits():
    settings = load_settings()
    assert (settings.server, settings.base_url, settings.user_id) == (
        "external",
        "http://localhost:8790",
        "default",
    )
    assert (settings.recall_timeout_ms, settings.top_k, settings.search_threshold) == (3000, 10, 0.3)
    assert (settings.context_max_chars, settings.tool_result_max_chars) == (6000, 1200)


def test_a_key_comes_from_the_patch_then_a_variable_then_the_record(monkeypatch):
    monkeypatch.setenv("DSH_NEATMEM_TOP_K", "7")
    monkeypatch.setenv("DSH_NEATMEM_USER_ID", "variable")
    settings = load_settings(
        {"topK": 3, "agentId": None}, {"topK": 9, "userId": "record", "server": "bundled"}
    )
    assert (settings.top_k, settings.user_id, settings.server) == (3, "variable", "bundled")


@pytest.mark.parametrize(
    ("row", "env", "server"),
    [
        ({"baseUrl": "http://a"}, {}, "external"),
        ({}, {"DSH_NEATMEM_BASE_URL": "http://a"}, "external"),
        ({"server": "bundled"}, {"DSH_NEATMEM_BASE_URL": "http://a"}, "bundled"),
        ({}, {"DSH_NEATMEM_BASE_URL": ""}, "bundled"),
    ],
)
def test_naming_a_url_means_external(row, env, server):
    assert load_settings(row, {"server": "bundled"}, env).server == server


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"recallTimeoutMs": 5000}, "recallTimeoutMs is 5000; it must be a whole number from 50 to 3000"),
        ({"topK": True}, "topK is True"),
        ({"searchThreshold": float("nan")}, "searchThreshold is nan"),
        ({"server": "local"}, "server is 'local'; it must be external or bundled"),
        ({"userId": "*"}, "userId is '*'"),
        ({"userId": "ada\n"}, "userId is"),
        ({"baseUrl": "localhost:8790"}, "it must be an http:// or https:// URL"),
        ({"baseUrl": "http://a:port"}, "baseUrl is"),
        ({"top_k": 3}, "Did you mean topK?"),
        ({"distillModel": "m"}, "must be set together"),
        ([1], "must be a mapping"),
    ],
)
def test_an_error_names_the_key_the_value_and_what_is_allowed(row, message):
    with pytest.raises(ConfigError) as raised:
        load_settings(row)
    assert message in str(raised.value)


def test_an_error_names_the_variable_that_it_came_from():
    with pytest.raises(ConfigError, match=r"enabled \(from DSH_NEATMEM_ENABLED\) is 'maybe'"):
        load_settings(env={"DSH_NEATMEM_ENABLED": "maybe"})


def test_credentials_are_never_shown():
    for row in ({"apiKey": "s3cret\nX: y"}, {"baseUrl": "ftp://me:s3cret@a"}):
        with pytest.raises(ConfigError) as raised:
            load_settings(row)
        assert "s3cret" not in str(raised.value)
    settings = load_settings({"apiKey": "s3cret", "baseUrl": "http://me:pw@127.0.0.1:80/"})
    assert "s3cret" not in repr(settings) and settings.server_name == "http://localhost"
