"""The tools that change parts of files."""

from collections.abc import Iterable

from pydantic import Field

from readroom import limits
from readroom.errors import Refusal
from readroom.formats.documents.sheet_changes import CellChange, Changed, SheetChange
from readroom.formats.text.edits import Edit
from readroom.formats.text.patches import FilePatch
from readroom.formats.text.rewriting import Edits, Job, Rewritten
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.change_replies import DryRun, Version, change_reply
from readroom.tools.definition import Arguments, Call, GlobText, PathText, tool
from readroom.tools.replies import Reply, listed, skipped_notes
from readroom.units import clipped, counted
from readroom.workspace.changes import edits, patches
from readroom.workspace.changes.edits import Replaced
from readroom.workspace.search.query import SearchQuery


def _cautions(files: Iterable[tuple[str, Rewritten]]) -> list[str]:
    files = list(files)
    broken = [f"{shown(path)} at line {new.broken_at}" for path, new in files if new.broken_at]
    guessed = [f"{shown(path)} as {new.guessed_encoding}" for path, new in files if new.guessed_encoding]
    notes = [f"no longer parses: {listed(broken, 5, 200)}"] if broken else []
    return [*notes, f"encoding is a guess: wrote {listed(guessed, 5, 200)}"] if guessed else notes


def _replaced(call: Call, outcome: Replaced) -> Reply:
    remarks = _cautions(outcome.files) + skipped_notes(outcome.skipped)
    if not outcome.files:
        cause = "The replacement equals every match" if outcome.matched else "No matches" + outcome.why_none
        return change_reply(call, outcome, f"{cause}. Nothing was changed.", remarks=remarks)
    files = [f"{shown(path)} ({counted(new.places, 'replacement')})" for path, new in outcome.files]
    diff = [line for name, (_, new) in zip(files, outcome.files, strict=True) for line in ("--- " + name, *new.diff)]
    amount = f"{counted(sum(new.places for _, new in outcome.files), 'replacement')} in {counted(len(files), 'file')}"
    summary = f"Made {amount}." if outcome.change else f"Dry run: would make {amount}."
    return change_reply(call, outcome, summary, diff, files if len(files) > 1 else (), remarks)


class OneEdit(Arguments):
    old_text: str = Field(description="Exact text that occurs once")
    new_text: str = Field(description="Written as typed")
    replace_all: bool = Field(False, description="Replace every occurrence")


class EditFile(Arguments):
    path: PathText
    edits: list[OneEdit] = Field(
        min_length=1, max_length=limits.BATCH_EDITS, description="Applied in order, all or none"
    )
    version: Version = None
    encoding: str | None = Field(None, description="Override the detected one")
    track: bool = Field(False, description="In Word, as a tracked change")
    dry_run: DryRun = False


@tool(
    EditFile,
    Queue.CHANGE,
    "Replace exact text in a text, Word or PowerPoint file, and get a diff. All else stays, formatting too.",
    writes=True,
    destructive=True,
)
def edit_file(call: Call, given: EditFile) -> Reply:
    wanted = Edits([Edit(**vars(edit)) for edit in given.edits])
    job = Job(given.path, wanted, call.budget(), given.encoding, track=given.track)
    outcome = edits.edit(call.workspace, job, given.version or None, dry_run=given.dry_run)
    if outcome.path is None:
        return change_reply(call, outcome, "The edits leave the file as it is. Line ends follow the file.")
    label, remarks = shown(outcome.path), _cautions([(outcome.path, outcome.rewritten)])
    summary = f"Edited {label}." if outcome.change else f"Dry run: {label} was not changed."
    return change_reply(call, outcome, summary, outcome.rewritten.diff, remarks=remarks)


class OneCell(Arguments):
    cell: str = Field(description="Like B2. With no value, it is cleared.")
    text: str | None = Field(None, description="Stays text, even after =", coerce_numbers_to_str=True)
    number: float | None = Field(None, description="0.5 for 50%")
    date: str | None = Field(None, description="Like 2027-01-31")
    formula: str | None = Field(None, description="Like =SUM(B2:B9)")


class EditSheet(Arguments):
    path: PathText
    sheet: str | None = Field(None, description="Needed if there are several", coerce_numbers_to_str=True)
    cells: list[OneCell] = Field(default_factory=list, max_length=limits.SHEET_CELLS, description="Cells to set")
    append: str | None = Field(None, description="Rows to add, as CSV")
    version: Version = None
    dry_run: bool = Field(False, description="Only check it")


def _sheet_remarks(changed: Changed) -> list[str]:
    remarks = [
        f"table {clipped(name, 60)} now covers {cells}" for name, cells in list(changed.tables_grown.items())[:5]
    ]
    outdated = {
        "formula": changed.outdated_formulas,
        "chart": changed.outdated_charts,
        "pivot table": changed.outdated_pivot_tables,
    }
    if counts := [counted(count, noun) for noun, count in outdated.items() if count]:
        remarks.append(f"to be recalculated by a spreadsheet program: {', '.join(counts)}")
    if changed.kept_as_text:
        remarks.append(f"kept as text, among numbers or dates: {listed(changed.kept_as_text, 10)}")
    if changed.ranges_not_extended:
        remarks.append(f"these ranges end above the new rows: {listed(changed.ranges_not_extended, 10)}")
    return remarks


@tool(
    EditSheet,
    Queue.CHANGE,
    "Set cells or append rows in an .xlsx or .xlsm, with the neighbours' formats. All else stays.",
    writes=True,
    destructive=True,
)
def edit_sheet(call: Call, given: EditSheet) -> Reply:
    if not (given.cells or given.append):
        raise Refusal("Give cells to set, or rows to append.")
    wanted = SheetChange(given.sheet, [CellChange(**vars(cell)) for cell in given.cells], given.append)
    outcome = edits.edit_sheet(call.workspace, given.path, wanted, given.version or None, dry_run=given.dry_run)
    changed = outcome.rewritten.sheet
    if outcome.path is None or changed is None:
        return change_reply(call, outcome, "The cells hold these values already.")
    where = f"{listed(changed.ranges, 30)} on sheet {changed.sheet} of {shown(outcome.path)}"
    summary = f"Set {where}." if outcome.change else f"Dry run: would set {where}."
    return change_reply(call, outcome, summary, remarks=_sheet_remarks(changed))


class ApplyPatch(Arguments):
    patch: str = Field(description="A unified diff, or the *** Begin Patch form")
    dry_run: DryRun = False


def _patch_line(file: FilePatch) -> str:
    old, new = shown(file.old_path or ""), shown(file.new_path or "")
    if not (old and new):
        return f"created {new}" if new else f"deleted {old}"
    return f"changed {new}" if old == new else f"{'copied' if file.is_copy else 'moved'} {old} to {new}"


@tool(
    ApplyPatch,
    Queue.CHANGE,
    "Apply a patch to text files as one change, all or none. It can create, move and delete them.",
    writes=True,
    destructive=True,
)
def apply_patch(call: Call, given: ApplyPatch) -> Reply:
    outcome = patches.apply(call.workspace, given.patch, dry_run=given.dry_run)
    files = [_patch_line(file) for file, _ in outcome.files]
    rewritten = [(file.new_path or "", new) for file, new in outcome.files if new]
    remarks = _cautions(rewritten)
    if modes := [shown(file.new_path) for file, _ in outcome.files if file.mode and file.old_path and file.new_path]:
        remarks.append(f"mode left as it is: {listed(modes, 5)}")
    if not given.dry_run:
        summary = f"Patched {counted(len(files), 'file')}." if outcome.change else "The patch changes nothing."
        return change_reply(call, outcome, summary, files, remarks=remarks)
    diffs = (new.diff if new else () for _, new in outcome.files)
    diff = [line for name, lines in zip(files, diffs, strict=True) for line in ("--- " + name, *lines)]
    return change_reply(call, outcome, f"Dry run: would patch {counted(len(files), 'file')}.", diff, files, remarks)


class ReplaceText(Arguments):
    pattern: str = Field(min_length=1, description="Literal text, unless regex")
    replacement: str = Field(description=r"With regex, \1 is a group")
    path: str = Field(".", description="A folder or one file")
    glob: GlobText = None
    regex: bool = Field(False, description="RE2, within one line")
    include_ignored: bool = Field(False, description="Gitignored paths too")
    dry_run: DryRun = False


@tool(
    ReplaceText,
    Queue.CHANGE,
    "Replace text in many files as one change, all or none. Word and PowerPoint too. Skips gitignored paths.",
    writes=True,
    destructive=True,
)
def replace_text(call: Call, given: ReplaceText) -> Reply:
    query = SearchQuery(given.pattern, given.path, given.glob, given.regex, include_ignored=given.include_ignored)
    return _replaced(call, edits.replace_text(call.workspace, query, given.replacement, dry_run=given.dry_run))
