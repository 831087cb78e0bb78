import io
import subprocess

import pytest
from compressed_rtf import compress

from readroom.errors import Unreadable
from readroom.formats.containers import mail, outlook
from tests.support.containers import MODIFIED, contents, mail_of, mutations, refused_share
from tests.support.outlook import (
    BODY,
    CLASS,
    DATA,
    FILE_NAME,
    HTML,
    RTF,
    SUBJECT,
    Ansi,
    Time,
    compound_file,
    message_storage,
    msg_of,
)
from tests.support.programs import program

LARGE = bytes(range(256)) * 40
MESSAGE = msg_of(
    {SUBJECT: "Grüße", BODY: "We chose\r\nplan B.\r\n", 0x0039: Time(MODIFIED), 0x0C1A: "Pat", 0x0C1F: "p@example.com"},
    recipients=[
        {0x0C15: 1, 0x3001: "Sam", 0x3003: "/O=EXCHANGE/CN=SAM", 0x39FE: "s@example.com"},
        {0x0C15: 1, 0x3001: "Kim", 0x3003: "/O=EXCHANGE/CN=KIM"},
        {0x0C15: 2, 0x3001: "'c@example.com'", 0x3003: "c@example.com"},
        {0x0C15: 3, 0x3003: "b@example.com"},
    ],
    attachments=[{FILE_NAME: "报告.xlsx", 0x3704: "~1.XLS", DATA: LARGE}, {DATA: b""}],
)


def text(properties, **parts):
    return outlook.convert(msg_of(properties, **parts)).text


def test_headers_body_and_attachments():
    assert outlook.convert(MESSAGE).text == (
        "From: Pat <p@example.com>\nTo: Sam <s@example.com>, Kim\nCc: c@example.com\nBcc: b@example.com\n"
        "Date: Tue, 14 Nov 2023 22:13:20 GMT\nSubject: Grüße\n\nWe chose\nplan B.\n\n"
        "Attachment: 报告.xlsx (10 KB)\nAttachment: attachment-2 (0 B)\n"
    )
    assert contents(outlook, MESSAGE) == {"报告.xlsx": LARGE, "attachment-2": b""}
    assert next(outlook.members(io.BytesIO(MESSAGE))).modified == MODIFIED


def test_7zip_finds_the_same_attachment(tmp_path):
    (tmp_path / "a.msg").write_bytes(MESSAGE)
    subprocess.run([program("7z"), "x", "a.msg"], cwd=tmp_path, check=True, capture_output=True)
    unpacked = tmp_path / "__attach_version1.0_#00000000/__substg1.0_37010102"
    assert unpacked.read_bytes() == contents(outlook, MESSAGE)["报告.xlsx"]


def test_the_original_headers_give_the_senders_date_and_what_is_missing():
    headers = "Microsoft Mail Internet Headers Version 2.0\r\nDate: 1 May 2024 09:00 +0200\r\nReply-To: r@example.com"
    assert text({0x007D: headers + "\r\nFrom: =?utf-8?q?J=C3=B6?=\r\n", 0x0039: Time(1), 0x0E04: "Sam; Kim"}) == (
        "From: Jö\nTo: Sam; Kim\nReply-To: r@example.com\nDate: 1 May 2024 09:00 +0200\n"
    )


def test_text_in_the_messages_code_page():
    word = Ansi("Отчет\0".encode("cp1251"))
    found = text({0x3FFD: 1251, SUBJECT: word}, attachments=[{FILE_NAME: word, DATA: b"1"}])
    assert found == "Subject: Отчет\n\nAttachment: Отчет (1 B)\n"


def test_a_body_that_is_only_html():
    assert text({0x3FDE: 28592, HTML: "<h1>Łódź</h1>".encode("iso-8859-2")}) == "# Łódź\n"
    assert text({BODY: " ", HTML: "<li>One"}) == "- One\n"


def test_a_body_that_is_only_rtf():
    assert text({RTF: compress(rb"{\rtf1\ansi\ansicpg1252 Gr\'fc\'dfe, {\b plan B}.\par}")}) == "Grüße, plan B.\n"


def test_html_that_is_wrapped_in_rtf():
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fcharset0 Arial;}{\f1\fnil\fcharset128 Gothic;}}"
        rb"{\*\generator Word}{\*\htmltag1 <style>p \{a: b\}</style><h1>}\htmlrtf {\b\htmlrtf0 Gr\'fc\'dfe\htmlrtf\par}"
        rb'\htmlrtf0{\*\htmltag2 </h1><a href="http://a/">}\htmlrtf only RTF\htmlrtf0 link{\*\htmltag3 </a>&nbsp;}'
        rb"\htmlrtf{\f1\htmlrtf0 \'95\\\htmlrtf}\htmlrtf0 \u8364?5\emdash\uc0\u-10179\u-8704 !}"
    )
    assert text({RTF: compress(rtf)}) == "# Grüße\n\n[link](http://a/) 表€5—😀!\n"


def test_a_damaged_body_is_named():
    document = outlook.convert(msg_of({SUBJECT: "A", RTF: bytes(20)}))
    assert (document.text, document.left_out) == ("Subject: A\n", ["the body, which is damaged"])


def test_a_meeting_has_its_times():
    found = text({CLASS: "IPM.Schedule.Meeting.Request", 0x0060: Time(MODIFIED), BODY: "Come."})
    assert found == "Start: Tue, 14 Nov 2023 22:13:20 GMT\n\nCome.\n"


def test_an_embedded_message_is_mail_with_attachments_of_its_own():
    innermost = message_storage({SUBJECT: "Deep", BODY: "Deepest"})
    files = [{FILE_NAME: "ä.bin", DATA: LARGE}, {DATA: innermost}, {FILE_NAME: "cloud.docx"}]
    inner = message_storage({SUBJECT: "Grüße", BODY: "Inside", 0x0039: Time(MODIFIED)}, attachments=files)
    [(name, data)] = contents(outlook, msg_of({}, attachments=[{0x3001: "Fwd 1/2", DATA: inner}])).items()
    assert name == "Fwd 1-2.eml"
    assert mail.convert(data).text.startswith(
        "Date: Tue, 14 Nov 2023 22:13:20 GMT\nSubject: Grüße\n\nInside\n\n[left out: cloud.docx]\n\nAttachment: ä.bin"
    )
    assert contents(mail, data)["ä.bin"] == LARGE
    assert mail.convert(contents(mail, data)["Deep.eml"]).text == "Subject: Deep\n\nDeepest\n"


@pytest.mark.parametrize(("attachment", "cause"), [({DATA: {"CONTENTS": b"1"}}, "embedded object"), ({}, "link")])
def test_an_attachment_that_is_no_file_is_refused_with_its_cause(attachment, cause):
    with pytest.raises(Unreadable, match=cause):
        contents(outlook, msg_of({}, attachments=[attachment]))


def test_signed_mail_is_unwrapped_and_encrypted_mail_is_named():
    signed = text({CLASS: "IPM.Note.SMIME.MultipartSigned"}, attachments=[{DATA: mail_of("Signed", {"a": b"1"})}])
    assert signed == "Signed\n\nAttachment: a (1 B)\n"
    for kind, name in (("IPM.Note.SMIME", "smime.p7m"), ("IPM.Note", "message.rpmsg")):
        data = msg_of({CLASS: kind}, attachments=[{FILE_NAME: name, DATA: b"\x30\x80\x06\x01\x03"}])
        assert outlook.convert(data).left_out == ["the encrypted content"]


@pytest.mark.parametrize("data", [b"", b"words" * 400, compound_file({"WordDocument": b"1"}), MESSAGE[:-1500]], ids=len)
def test_other_bytes_and_a_cut_file_are_refused(data):
    with pytest.raises(Unreadable, match="not really in Outlook"):
        outlook.convert(data)


def test_damage_raises_nothing_but_a_refusal():
    assert 0 < refused_share(outlook, mutations(MESSAGE, 300)) < 1
