import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))
pytest_plugins = ["harness"]


def pytest_generate_tests(metafunc):
    from harness import devices

    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", devices())


@pytest.fixture(autouse=True)
def _cold_cpu(scratch_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CROSSWARP_DEVICE", "cpu")
