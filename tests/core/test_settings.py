import pytest

from deskhand import Desk, Settings, SetupError

MISSPELT = r"no setting DESKHAND_SHADDOW\. Did you mean DESKHAND_SHADOW\?"


def test_a_misspelt_variable_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("DESKHAND_SHADDOW", "true")
    with pytest.raises(SetupError, match=MISSPELT):
        Settings.load()


def test_a_misspelt_variable_in_the_env_file_is_refused_too(tmp_path, monkeypatch):
    (file := tmp_path / ".env").write_text("DESKHAND_SHADDOW=true\n")
    monkeypatch.setitem(Settings.model_config, "env_file", file)
    with pytest.raises(SetupError, match=MISSPELT):
        Settings.load()


def test_a_variable_that_is_like_no_setting_is_left_to_the_toolkit(monkeypatch):
    monkeypatch.setenv("DESKHAND_WAREHOUSE_CODE", "north")
    monkeypatch.setenv("DESKHAND_SHADOW", "true")
    assert Settings.load().shadow


def test_an_unknown_keyword_is_refused(tmp_path):
    with pytest.raises(SetupError, match="no setting `colour`"):
        Desk(home=tmp_path, colour="green")
    with pytest.raises(SetupError, match="no setting `shaddow`"):
        Settings.isolated(shaddow=True)


def test_another_products_variable_takes_no_prefix(monkeypatch):
    monkeypatch.setenv("DESKHAND_OPENAI_API_KEY", "key")
    with pytest.raises(SetupError, match=r"Did you mean OPENAI_API_KEY\?"):
        Settings.load()


def test_keywords_beside_settings_are_refused_and_not_ignored(tmp_path):
    with pytest.raises(SetupError, match="`shadow`, not both"):
        Desk(Settings.isolated(home=tmp_path), shadow=True)
