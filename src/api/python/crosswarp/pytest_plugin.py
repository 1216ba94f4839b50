"""The pytest plug-in. It does nothing to a run in which no test uses its `device` fixture."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ._device import Device

_CHECK = "CROSSWARP_CHECK"


def pytest_collection_finish(session: pytest.Session) -> None:
    """The checker is for a whole process, so it is turned on before any test has run."""
    # A project may have a `device` of its own, which does not use the fixture below.
    is_used = any("_crosswarp" in getattr(item, "fixturenames", ()) for item in session.items)
    if not is_used or _CHECK in os.environ:
        return
    from . import _native

    os.environ[_CHECK] = "1"
    _native.is_checking()  # This reads the settings, once and for all.
    del os.environ[_CHECK]  # The programs that tests start are their own business.


@pytest.fixture(scope="session")
def _crosswarp() -> Device:
    from . import _native
    from ._device import Device

    if _CHECK not in os.environ and not _native.is_checking():
        pytest.fail(
            "Crosswarp was used before the tests began, so it is too late to turn its checker on. "
            f"Run pytest with {_CHECK}=1, or with {_CHECK}=0 to go without.",
            pytrace=False,
        )
    return Device()


@pytest.fixture(scope="session")
def device(_crosswarp: Device) -> Device:
    """Crosswarp's cpu device under its checker: a launch that has a fault raises CheckError.

    CROSSWARP_DEVICE chooses another device, and CROSSWARP_CHECK=0 turns the checker off.
    """
    return _crosswarp
