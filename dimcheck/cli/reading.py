"""The CLASS argument and the reader's options."""

from __future__ import annotations

import click

from dimcheck.cli.options import stacked

class_argument = stacked(click.argument("source", metavar="CLASS"))
"""Gives a command `source`, and keyword arguments that it passes on to `Session.load`."""
