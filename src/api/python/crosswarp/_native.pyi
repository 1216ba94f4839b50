# The extension, which is private. Its functions are listed in the C++ files beside this package.
from typing import Any

version: str

def __getattr__(name: str) -> Any: ...
