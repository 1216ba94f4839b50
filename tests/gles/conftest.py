import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))
pytest.register_assert_rewrite("harness")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    from harness import crosswarp

    if "device" in metafunc.fixturenames:
        listing = crosswarp("devices").stdout
        kinds = [kind for kind in ("cpu", "vulkan", "cuda") if f"\n{kind}" in "\n" + listing]
        metafunc.parametrize("device", kinds)


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
