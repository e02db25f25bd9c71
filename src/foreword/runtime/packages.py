"""Data that other packages ship."""

from importlib.util import find_spec
from pathlib import Path

from foreword.errors import ForewordError


def package_file(package: str, name: str) -> Path:
    """A file of an installed package, found without the cost of importing it."""
    spec = find_spec(package)
    if spec and spec.origin and (path := Path(spec.origin).with_name(name)).is_file():
        return path
    raise ForewordError(
        f"Cannot find {name} of the package {package}; "
        f"run `pip install --force-reinstall {package}`."
    )
