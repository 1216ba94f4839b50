import pytest

pytest.register_assert_rewrite("metal")


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
