import io
import mailbox
import tracemalloc

import pytest

from readroom.errors import Unreadable
from readroom.formats.containers import mbox
from readroom.formats.documents.document import MESSAGE
from tests.support.containers import MODIFIED, contents, mail_of, mbox_of

MESSAGES = [
    b"Subject: One\n\nFrom here on\n\nFrom pat@example.com Tue Nov 14 22:13:20 2023\nTo: nobody\n",
    b"Subject: Two\n\n" + b"From a line\n" * 50_000,
    mail_of("Third", {"a.txt": b"1"}),
]


def test_reads_what_the_mailbox_module_writes(tmp_path):
    box = mailbox.mbox(tmp_path / "box")
    for message in MESSAGES:
        box.add(message)
    box.close()
    data = (tmp_path / "box").read_bytes()
    assert contents(mbox, data) == {"1.eml": MESSAGES[0], "2.eml": MESSAGES[1], "3.eml": MESSAGES[2]}
    assert [member.size for member in mbox.members(io.BytesIO(data))] == list(map(len, MESSAGES))


def test_each_message_has_a_heading_a_place_and_paths_for_its_attachments():
    document = mbox.convert(mbox_of(*MESSAGES))
    lines = document.text.split("\n")
    assert [(lines[place.line - 1], *place[1:]) for place in document.places] == [
        (f"## Message {number}", MESSAGE, number) for number in "123"
    ]
    assert document.text.endswith("Third\n\nAttachment: 3.eml/a.txt (1 B)\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_bom_or_crlf_changes_nothing(encoding):
    data = mbox_of(MESSAGES[0], MESSAGES[2])
    assert mbox.convert(data.decode().replace("\n", "\r\n").encode(encoding)) == mbox.convert(data)


@pytest.mark.parametrize(
    ("separator", "modified"),
    [
        (b"From - Tue Nov 14 22:13:20 2023", MODIFIED),
        (b"From 1782@xxx Tue Nov 14 23:13:20 +0100 2023", MODIFIED),
        (b"From pat at example.com  Tue Nov 14 22:13:20 2023", MODIFIED),
        (b"From MAILER-DAEMON", None),
    ],
)
def test_the_separators_of_several_programs(separator, modified):
    data = (separator + b"\nSubject: A\n\nText\n") * 2
    assert [member.modified for member in mbox.members(io.BytesIO(data))] == [modified] * 2


def test_an_unquoted_from_starts_no_message_and_quoting_is_undone_once():
    data = b"From -\nSubject: A\n\nFrom the start\nNote: this\n\nFrom 9:00 on\nwe meet\n>>From x\n"
    assert contents(mbox, data) == {"1.eml": data[7:].replace(b">>", b">")}


def test_what_is_left_out_names_its_messages():
    encrypted = b"Subject: A\n\n-----BEGIN PGP MESSAGE-----\n"
    document = mbox.convert(mbox_of(b"No headers.\n", *[encrypted] * 12))
    assert document.left_out == [
        "the damaged text (message 1)",
        "the encrypted content (messages 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 and 2 more)",
    ]


def test_an_empty_mailbox_is_empty_and_other_text_is_refused():
    assert mbox.convert(b"").text == ""
    with pytest.raises(Unreadable, match="not really in mbox"):
        mbox.convert(b"Subject: A\n")


def test_memory_does_not_grow_with_a_message():
    file = io.BytesIO(mbox_of(b"Subject: A\n\n" + (b"x" * 999 + b"\n") * 10_000))
    tracemalloc.start()
    [member] = mbox.members(file)
    size = sum(map(len, member.open()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == member.size > 10_000_000 and peak < 3_000_000
