"""Filling a template. Styles and scripts go into the page itself, and everything else is escaped."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

SIGNATURE = '<meta name="generator" content="turnjudge">'
_HERE = Path(__file__).parent


def write_page(path: Path, template: str, **values: Any) -> None:
    """Piece by piece, so that a large page is never held in memory."""
    with path.open("wb") as file:
        _environment().get_template(template).stream(values).dump(file, "utf-8", errors="backslashreplace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False, "ensure_ascii": False}
    environment.globals.update(
        signature=Markup(SIGNATURE), source=lambda name: Markup((_HERE / name).read_text(encoding="utf-8"))
    )
    return environment
