import os
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))
pytest.register_assert_rewrite("harness")
pytest_plugins = ["harness"]

from harness import TREE  # noqa: E402

sys.path.insert(0, str(TREE / "python"))
os.environ["PYTHONPATH"] = str(TREE / "python")
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
# This process reads its settings once, before any fixture can set them.
CACHE = tempfile.TemporaryDirectory(prefix="crosswarp-cache-", ignore_cleanup_errors=True)
os.environ["CROSSWARP_CACHE_DIR"] = CACHE.name

import crosswarp  # noqa: E402


@pytest.fixture(scope="session", params=crosswarp.devices(), ids=lambda device: device.name)
def device(request):
    return request.param


@pytest.fixture(scope="session")
def cpu():
    return crosswarp.Device("cpu")
