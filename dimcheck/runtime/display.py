"""The hook by which an object shows itself in a notebook without importing what draws it."""

from collections.abc import Callable
from typing import Any

markup: Callable[[Any], str]
"""The HTML of a class or a result, or the SVG of a witness. Importing `dimcheck` sets it."""
