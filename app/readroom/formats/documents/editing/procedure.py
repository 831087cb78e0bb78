"""An edit from start to end: change the text, plan, write, and check that the new file reads as it should."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import zip_longest

from readroom.errors import Refusal, Unreadable
from readroom.formats.documents import markup
from readroom.formats.documents.editing import changes, labels, planning
from readroom.formats.documents.editing.changes import Change, Plan, Unsafe
from readroom.formats.documents.editing.dialect import Dialect
from readroom.formats.documents.editing.draft import Draft, other_copies
from readroom.formats.documents.editing.layout import Layout, Piece, lines
from readroom.formats.documents.editing.writer import Writer, copied
from readroom.formats.documents.package import ZIP_SIGNATURE, Element, Package, check_storable, is_encrypted
from readroom.formats.documents.repacking import repacked
from readroom.formats.text.rewriting import Edits, Replacement
from readroom.formats.text.secret_edits import Concealed
from readroom.names import composed
from readroom.policy.secret_values import find_secrets

MakeWriter = Callable[[Draft], Writer]

_ESCAPES = re.compile(r"\\(?=[|#`~<=-])")


def opened(data: bytes, format_name: str, ending: str) -> Package:
    if data.startswith(ZIP_SIGNATURE) or is_encrypted(data):
        package = Package(data, format_name)
        if package.related("", "officeDocument"):
            return package
    raise Unreadable(
        f"It is not in {format_name}'s {ending} format, so it cannot be edited. Save it as {ending} first."
    )


def change(
    data: bytes,
    rewrite: Edits | Replacement,
    dialect: Dialect,
    writer: MakeWriter,
    *,
    tracking_writer: MakeWriter | None = None,
    masks: bool,
) -> tuple[bytes, int]:
    layout = dialect.read(data)
    concealed = Concealed(layout.text, masks=masks)
    changed, places = rewrite.apply(concealed, "\n")
    if concealed:
        _check_values_may_go(concealed, changed, layout, dialect, tracks=tracking_writer is not None)
    after = concealed.restored(changed)
    if after == layout.text:
        return data, places
    check_storable(after, besides=layout.text)
    plan = planning.plan(layout, after, dialect)
    if not plan.changes:
        raise Refusal("Nothing was changed: the edit alters only empty lines or marks, which the file does not store.")
    # Tracked changes read differently, so it is the same changes, made outright, that are checked.
    new = _written(data, plan, dialect, writer)
    result = dialect.read(new)
    _check_reads_as(result, after, plan)
    if tracking_writer:
        new = _written(data, plan, dialect, tracking_writer)
        result = dialect.read(new)
    if concealed and (_secrets(layout.text) & _secrets(after)) - _secrets(result.text):
        raise _unmasking()
    return new, places


def _check_values_may_go(concealed: Concealed, changed: str, layout: Layout, dialect: Dialect, tracks: bool) -> None:
    """This does not look at what replaces a secret value, or a refusal would tell a wrong guess from the right one."""
    gone = [sign for sign in set(concealed.text) - set(changed) if concealed.shown(sign) != sign]
    if gone and tracks:
        raise _unmasking()
    if gone:
        planning.plan(layout, concealed.restored(concealed.text.translate(dict.fromkeys(map(ord, gone), "x"))), dialect)


def _unmasking() -> Refusal:
    return Refusal(
        "After this change a secret value would no longer be masked, as when a tracked change keeps it in view. "
        "Nothing was changed. Leave the value and its setting's name as they are."
    )


def _secrets(text: str) -> Counter[bytes]:
    data = text.encode()
    return Counter(data[secret.start : secret.end] for secret in find_secrets(data))


def _written(data: bytes, plan: Plan, dialect: Dialect, make_writer: MakeWriter) -> bytes:
    package = Package(data, dialect.format_name)
    by_part: defaultdict[str, list[Change]] = defaultdict(list)
    for part, planned in plan.changes:
        by_part[part].append(planned)
    parts = {}
    for part, own in by_part.items():
        draft = Draft(package.read(part), changes.touched(own[0])[0].getroottree().getroot())
        try:
            touched = (draft.own(element) for planned in own for element in changes.touched(planned))
            copies = dict.fromkeys(pair for element in touched for pair in other_copies(element))
            writer = make_writer(draft)
            writer.write(own)
        except Unsafe as unsafe:
            raise Refusal(f"Nothing was changed: {unsafe}.") from None
        for box, other in sorted(copies, key=lambda pair: -_depth(pair[0])):
            other[:] = map(copied, box)
            writer.repeated(other)
        parts[part] = draft.serialized()
    return repacked(data, parts)


def _depth(element: Element) -> int:
    return sum(1 for _ in element.iterancestors())


def _check_reads_as(result: Layout, expected: str, plan: Plan) -> None:
    for line, wanted in zip_longest(lines(result.text), lines(expected)):
        if line and wanted and (line.text == wanted.text or wanted.text in plan.echoes):
            continue
        if line and wanted and all(_agree(result, *pair, plan) for pair in zip_longest(_pieces(line), _pieces(wanted))):
            continue
        cause = f"the document would not read as the edit says. Most likely {changes.MARKS}"
        if wanted and wanted.text in plan.exact:
            cause = changes.OTHER_NUMBER
        raise result.refusal(line.start if line else len(result.text), cause)


def _pieces(line: Piece) -> Iterator[Piece]:
    for cell in line.cells() if line.is_row else [line]:
        yield from cell.cell_lines() or [cell]


def _agree(result: Layout, piece: Piece | None, wanted: Piece | None, plan: Plan) -> bool:
    """Spacing may differ, and so may what Office generates: numbers, and capitals in a style that has them."""
    if not piece or not wanted:
        return False
    texts = [piece.text, wanted.text]
    marks, label = result.opening(piece) if plan.renumbers and wanted.text not in plan.exact else ("", "")
    if label:
        length = labels.length_like(marks + label, wanted.text) or labels.length_like(marks, wanted.text) or 0
        texts = [piece.text[len(marks + label) :], wanted.text[length:]]
    texts = [markup.one_line(markup.as_seen(composed(_ESCAPES.sub("", text)))) for text in texts]
    return len({text.upper() if plan.capitalizes else text for text in texts}) == 1
