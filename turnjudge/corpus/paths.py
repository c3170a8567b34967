"""`--from-path`: columns that are taken from each recording's path, by a pattern such as `{label}/{speaker}_*`."""

import re
from collections.abc import Sequence

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.ids import without_extension
from turnjudge.formats.options import DEFAULTS
from turnjudge.formats.tables.typed import typed_table
from turnjudge.schema.columns import SHEET_COLUMNS
from turnjudge.schema.parties import plain

_TOKEN = re.compile(r"\{(?P<name>[^\W\d]\w*)(?::(?P<width>[1-9]\d?))?\}|\*\*/|\*+|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}
_RESERVED = SHEET_COLUMNS - {"speaker", "call_rating"}  # they decide what the calls are, which is settled by now
_EXAMPLE = "'{label}/{speaker}_*'"


def path_columns(paths: Sequence[str | None], pattern: str) -> pd.DataFrame:
    """A row for each of `paths`, which have no extension, with the columns that a sheet of the same values gives."""
    shape, parts = _compiled(pattern)
    found = {path: shape.fullmatch(path) for path in paths if path}
    rows = [{"call": path, **match.groupdict()} for path, match in found.items() if match]
    if not rows:
        raise TurnjudgeError(
            f"--from-path {pattern}: fits none of {examples(found)}. Write out the path below the folder that you "
            f"gave, as in {_EXAMPLE}, or begin with **/ for any folders."
        )
    if misfits := [path for path, match in found.items() if not match]:
        message = "%d recordings do not fit --from-path, and get none of its columns: %s."
        log.warning(message, len(misfits), examples(misfits))
    given = pd.DataFrame(rows)
    for name in parts:
        values = sorted(given[name].unique())
        log.info("The paths give %d values of `%s`: %s.", len(values), name, examples(values, 8))
    numbered = given.assign(call=given.index)  # so that no path is tidied as an id would be
    table = typed_table(numbered, DEFAULTS, (), sheet=True).drop(columns="call")
    return table.set_axis(given["call"]).reindex(paths).reset_index(drop=True)


def _compiled(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    """A name takes as few letters as it can. A pattern without a folder is one of the file's name."""
    text = without_extension(pattern.strip().replace("\\", "/").removeprefix("./"))
    pieces, names, was_open = [], list[str](), False
    for token in _TOKEN.finditer(text if "/" in text else f"**/{text}"):
        name, width, word = token["name"], token["width"], "*" if set(token[0]) == {"*"} else token[0]
        if word in ("{", "}"):
            raise TurnjudgeError(f"--from-path {pattern}: has a brace without a name in it. Write it like {_EXAMPLE}.")
        if name and plain(name) in _RESERVED:
            raise TurnjudgeError(f"--from-path {pattern}: cannot give `{name}`. Put * there, or {{speaker}}.")
        if (is_open := word == "*" or bool(name and not width)) and was_open:
            raise TurnjudgeError(
                f"--from-path {pattern}: does not show where the part before {word} ends. "
                "Put the letter that parts them between them, or give a length, as in {speaker:2}."
            )
        was_open = is_open
        if not name:
            pieces.append(_WILDCARDS.get(word) or re.escape(word))
        elif name in names:
            pieces.append(f"(?P={name})")
        else:
            pieces.append(f"(?P<{name}>[^/]{f'{{{width}}}' if width else '+?'})")
            names.append(name)
    if not names:
        raise TurnjudgeError(f"--from-path {pattern}: names no column. Put names in braces, as in {_EXAMPLE}.")
    return re.compile("".join(pieces), re.IGNORECASE), names
