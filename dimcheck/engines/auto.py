"""The default back end."""

from dimcheck.engines.search import decide as decide
