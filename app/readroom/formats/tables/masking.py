"""Masking a table's secrets before anything is worked out from its cells."""

import re
from collections.abc import Callable, Iterable, Sequence

from readroom.formats.tables.grid import BETWEEN, STORED, Grid, indexes_of, slices
from readroom.formats.text.masking import MASK_TEXT, masked
from readroom.policy.secret_values import find_secrets, is_secret_setting

_GENERATED = "q7Zp2Lx9Vb4Nc8Rt1Kd6Hs3Wm5Fy0Ge"  # A secret under any name that can have one.
SETTING_WORDS = ("pass", "pw", "psk", "secret", "token", "key", "salt", "auth", "credential")
_SETTING_WORD = re.compile("|".join(SETTING_WORDS), re.IGNORECASE)
_VALUE_COLUMN = re.compile(r"(?i)(?:.*[\W_])?(?:val|value|wert|valeur|valor|data|setting)s?")
_LONGEST_NAME = 80


def names_secret(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and is_secret_setting(name, _GENERATED)


def may_mask_column(name: str, is_text: bool) -> bool:
    return names_secret(name) if is_text else is_secret_setting(name, "482915")


def may_list_settings(names: Sequence[str]) -> bool:
    return len(names) == 2 or any(map(_VALUE_COLUMN.fullmatch, names))


def names_any_secret(cells: Iterable[str], of_settings: bool) -> bool:
    """Whether a cell may name a secret in another. Pass is more often a result."""
    names = (cell for cell in filter(_SETTING_WORD.search, cells) if names_secret(cell))
    return any((of_settings and name.lower() != "pass") or _is_mention(name, _GENERATED) for name in names)


def masked_source(data: bytes, replace: Callable[[bytes, int, int], bytes]) -> tuple[bytes, int]:
    """All that a read of the file would mask, and the count. `replace` gives a mask that keeps the file's syntax."""
    secrets = find_secrets(data)
    if not secrets:
        return data, 0
    parts, position = [], 0
    for secret in secrets:
        parts += [data[position : secret.start], replace(data, secret.start, secret.end)]
        position = secret.end
    return b"".join([*parts, data[position:]]), sum(not secret.continues for secret in secrets)


def masked_cell(cell: str) -> str:
    data = cell.encode(errors="replace")
    secrets = find_secrets(data)
    return masked(data, secrets).decode(errors="replace") if secrets else cell


def _has_secret(cells: Iterable[str]) -> bool:
    """Each stands on lines of its own, and the NUL keeps one cell's end from running into the next."""
    return bool(find_secrets("\n\0\n".join(cells).encode(errors="replace")))


def may_need_masks(cells: list[str], of_settings: bool) -> bool:
    return _has_secret(cells) or names_any_secret(cells, of_settings)


def mask(grid: Grid) -> None:
    if grid.is_named_by_values:
        labels = [labels - {name} for labels, name in zip(grid.labels, grid.names, strict=True)]
        header = Grid("", [""] * len(labels), [name.replace(BETWEEN, "") for name in grid.names], [0], labels)
        _mask_cells(header)
        grid.names, grid.masks = header.columns, grid.masks + header.masks
    _mask_cells(grid)
    _mask_names(grid)


def _mask_cells(grid: Grid) -> None:
    by_row = _beside_names(grid)
    for index, column in enumerate(grid.columns):
        labels = [label for label in {grid.names[index], *grid.labels[index]} if names_secret(label)]
        parts, first = [], 0
        for cells in slices(column):
            shown = list(cells)
            if _has_secret(distinct := set(cells)):
                masks = {cell: masked_cell(cell) for cell in distinct}
                shown = [masks[cell] for cell in cells]
            if labels or by_row[index]:
                for row, cell in enumerate(cells):
                    value = cell.removeprefix(STORED)
                    if first + row in by_row[index] or any(is_secret_setting(label, value) for label in labels):
                        shown[row] = MASK_TEXT
            if shown != cells:
                grid.masks += sum(map(str.__ne__, cells, shown))
                grid.types.pop(index, None)
            parts.append(BETWEEN.join(shown))
            first += len(cells)
        grid.columns[index] = BETWEEN.join(parts)


def _mask_names(grid: Grid) -> None:
    names = list(map(masked_cell, grid.names))
    for index in range(1, len(names)):  # A list of settings has no header, so its first one is taken for it.
        if _is_mention(grid.names[index - 1], grid.names[index]):
            names[index] = MASK_TEXT
    grid.masks += sum(map(str.__ne__, grid.names, names))
    grid.name, grid.names = masked_cell(grid.name), names


def _is_mention(name: str, value: str) -> bool:
    before = f"{name},".encode(errors="replace")
    secrets = find_secrets(before + value.encode(errors="replace") + b"\n") if names_secret(name) else []
    return any(secret.start == len(before) for secret in secrets)


def _beside_names(grid: Grid) -> list[set[int]]:
    """For each column, the rows where another cell names it as a secret, as in a table of settings."""
    width = len(grid.columns)
    found: list[set[int]] = [set() for _ in range(width)]
    # Columns that may hold the values of settings which another column names.
    of_values = {
        index for index in range(width) if any(map(_VALUE_COLUMN.fullmatch, {grid.names[index], *grid.labels[index]}))
    }
    for index, column in enumerate(grid.columns):
        lowered = column.lower()
        if not any(word in lowered for word in SETTING_WORDS):
            continue
        names = grid.cells(index)
        rows = [row for row in set(indexes_of(_SETTING_WORD, column)) if names_secret(names[row])]
        for other in (of_values | {index + 1}) - {index, width} if rows else ():
            values = grid.cells(other)
            for row in rows:
                name, value = names[row], values[row].removeprefix(STORED)
                # Pass is more often a result than a setting.
                is_setting = (other in of_values or width == 2) and name.lower() != "pass"
                if (is_setting and is_secret_setting(name, value)) or _is_mention(name, value):
                    found[other].add(row)
    return found
