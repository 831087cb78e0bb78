"""readroom with its record of reads taken out. No setting does that, so this exists only to be measured against."""

from readroom.access.usage import Usage
from readroom.cli.commands import main
from readroom.telemetry import calls
from readroom.workspace.read import reader

if __name__ == "__main__":
    Usage.call = lambda _usage, caller, tool, path=None, **_: calls.Recorded(caller.name, tool, path)
    reader.note_read = lambda _path: None
    main()
