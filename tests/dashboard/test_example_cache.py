from concurrent.futures import ThreadPoolExecutor

import pytest

import boundlib
from boundlib.dashboard import examples


@pytest.fixture
def analyses(tmp_path, monkeypatch):
    """Every analysis that is run, with a cache in an empty folder."""
    calls = []
    monkeypatch.setenv("BOUNDLIB_CACHE", str(tmp_path))
    monkeypatch.setitem(vars(boundlib), "analyze", lambda data, progress: calls.append(data.name) or data.name)
    return calls


def test_visitors_who_arrive_together_share_one_analysis(analyses):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(examples.example_study, ["simulated"] * 4)) == {"Simulated sensors"}
    assert len(analyses) == 1


@pytest.mark.parametrize(
    "damage", [lambda saved: b"", lambda saved: saved[:-3], lambda saved: saved.replace(b"S", b"T")]
)
def test_a_damaged_copy_is_replaced(analyses, tmp_path, damage):
    examples.example_study("simulated")
    file = tmp_path / "simulated.study"
    file.write_bytes(damage(file.read_bytes()))
    assert [examples.example_study("simulated") for _ in range(2)] == ["Simulated sensors"] * 2
    assert len(analyses) == 2


def test_a_copy_made_by_other_code_is_not_used(analyses, monkeypatch):
    examples.example_study("simulated")
    monkeypatch.setattr(examples, "_fingerprint", lambda: b"newer")
    examples.example_study("simulated")
    assert len(analyses) == 2


def test_no_cache_folder_is_needed(analyses, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BOUNDLIB_CACHE", str(tmp_path / "file" / "folder"))
    assert examples.example_study("simulated") == "Simulated sensors"
