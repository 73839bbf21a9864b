import pytest

from houselayout_workers.settings import WorkerSettings


def test_each_missing_or_wrong_variable_is_named_and_no_value_is_shown(monkeypatch, capsys):
    monkeypatch.setenv("HOUSELAYOUT_DATABASE_URL", "postgresql://user:hidden@host/database")
    monkeypatch.setenv("HOUSELAYOUT_RETENTION_DAYS", "30d")
    monkeypatch.delenv("HOUSELAYOUT_REDIS_URL", raising=False)
    with pytest.raises(SystemExit):
        WorkerSettings.from_environment()
    said = capsys.readouterr().err
    assert "HOUSELAYOUT_REDIS_URL: Field required" in said
    assert "HOUSELAYOUT_RETENTION_DAYS: Input should be a valid number" in said
    assert "hidden" not in said
