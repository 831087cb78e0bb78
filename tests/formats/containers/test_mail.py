import base64
import io
import quopri
import subprocess
from email.message import EmailMessage

import pytest

from readroom.errors import Unreadable
from readroom.formats.containers import mail
from tests.support.containers import MODIFIED, contents, mail_of, mutations, read_until_refused, refused_share
from tests.support.programs import program

INVITATION = b"""BEGIN:VCALENDAR
METHOD:REQUEST
BEGIN:VTIMEZONE
DTSTART:16010101T030000
END:VTIMEZONE
BEGIN:VEVENT
SUMMARY;LANGUAGE=en:Budget\\, again
DTSTART;TZID="Europe/Berlin":20240506T090000
DTEND:20240506T080000Z
ATTENDEE;CN="Doe: Pat";PARTSTAT=ACCEPTED:mailto:pat@exam
 ple.com
DESCRIPTION:Bring figures.\\nAnd cake.
BEGIN:VALARM
DESCRIPTION:Reminder
END:VALARM
END:VEVENT
BEGIN:VEVENT
DTSTART;VALUE=DATE:20240507
DTEND;VALUE=DATE:20240508
END:VEVENT
END:VCALENDAR
"""


def part(kind, body, *headers):
    return "\n".join([f"Content-Type: {kind}", *headers, "", ""]).encode() + body


def multipart(kind, *parts):
    lines = b"".join(b"--%b\n%b\n" % (kind.encode(), one) for one in parts)
    return part(f"multipart/{kind}; boundary={kind}", lines + b"--%b--\n" % kind.encode())


def text(data):
    return mail.convert(data).text


def test_headers_body_and_attachments():
    data = b"Cc: a@example.com,\n b@example.com\nBcc: c@example.com\nReply-To: d@example.com\nX-Spam: no\n"
    data += mail_of("We chose plan B.", {"Größe 报告.xlsx": bytes(2048)}, subject="Änderung " * 9 + "报告")
    assert text(data) == (
        "From: Pat Doe <pat@example.com>\nTo: sam@example.com\nCc: a@example.com, b@example.com\nBcc: c@example.com\n"
        f"Reply-To: d@example.com\nDate: Tue, 14 Nov 2023 22:13:20 +0000\nSubject: {'Änderung ' * 9}报告\n\n"
        "We chose plan B.\n\nAttachment: Größe 报告.xlsx (2 KB)\n"
    )
    [member] = mail.members(io.BytesIO(data))
    assert member[:3] == ("Größe 报告.xlsx", 2048, MODIFIED) and member.open().read() == bytes(2048)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_bom_or_crlf_changes_nothing(encoding, line_end):
    data = mail_of("Grüße\nagain", {"a.bin": b"\r\n\0\n"})
    saved = data.decode().replace("\n", line_end).encode(encoding)
    assert text(saved) == text(data) and contents(mail, saved) == {"a.bin": b"\r\n\0\n"}


@pytest.mark.parametrize(
    ("label", "encoding", "words"),
    [
        ("utf-8", "utf-8", "Grüße"),
        ("iso-8859-1", "utf-8", "Grüße"),
        ("us-ascii", "utf-8", "Grüße"),
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("utf-8", "cp1252", "Viele Grüße aus München, die Änderung ist bestätigt."),
        ("unknown-8bit", "utf-8", "Grüße"),
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "회의"),
        ("Shift_JIS", "cp932", "①会議"),
        ("iso-2022-jp", "iso-2022-jp", "会議"),
        ("koi8-r", "koi8-r", "Привет"),
        ("utf-16", "utf-16", "Grüße"),
        ("unicode-1-1-utf-7", "utf-7", "Grüße"),
    ],
)
def test_charsets_in_each_transfer_encoding(label, encoding, words):
    for name, encode in {"8bit": bytes, "BASE64 ": base64.encodebytes, "quoted-printable": quopri.encodestring}.items():
        data = part(
            f'text/plain; charset="{label}"', encode(words.encode(encoding)), f"Content-Transfer-Encoding: {name}"
        )
        assert text(data) == words + "\n"


def test_base64_with_padding_inside_or_a_stray_end():
    assert text(part("text/plain", b"b25lIA==\ndHdv\nI", "Content-Transfer-Encoding: base64")) == "one two\n"


@pytest.mark.parametrize(
    ("stored", "subject"),
    [
        (b"=?utf-8?q?Gr=C3?=\n =?UTF-8?Q?=BC=C3=9Fe_dir?=", "Grüße dir"),
        (b"Re: =?iso-8859-1*de?q?=E4?= =?utf-8?b?w7Y?= and =?utf-8?q?x y?=!", "Re: äö and x y!"),
        ("Grüße =?utf-8?q?=C3=A4?=".encode(), "Grüße ä"),
        (b"=?utf-8?q?a=0AFrom:_boss?=", "a From: boss"),
    ],
)
def test_encoded_words(stored, subject):
    assert text(b"Subject: " + stored + b"\n\n") == f"Subject: {subject}\n"


def test_flowed_lines_are_joined():
    body = b"We chose \r\nplan B.\r\n From here\r\n> You \r\n> said \r\n>> no\r\n-- \r\nPat"
    assert (
        text(part("text/plain; format=flowed", body)) == "We chose plan B.\nFrom here\n> You said \n>> no\n-- \nPat\n"
    )
    assert text(part("text/plain; format=flowed; delsp=yes", b"Donau \ndampfer")) == "Donaudampfer\n"


@pytest.mark.parametrize(
    ("plain", "is_used"),
    [
        ("We chose *plan B* for the Hamburg office.", True),
        ("Another wording altogether, of about that length.", True),
        (" ", False),
        ("See below", False),
        ("Your e-mail client cannot show this message. Please open it in a browser that can.", False),
    ],
)
def test_the_html_alternative_replaces_only_a_stub(plain, is_used):
    body = text(mail_of(plain, html="<style>p {a: b}</style><p>We chose <b>plan B</b> for the Hamburg office.</p>"))
    assert body.partition("\n\n")[2] == (plain if is_used else "We chose plan B for the Hamburg office.") + "\n"


def test_every_nameless_inline_text_is_shown_and_every_other_part_is_a_member():
    picture = part("image/png", b"png", "Content-ID: <1>")
    data = multipart(
        "mixed",
        multipart(
            "alternative", part("text/plain", b"First"), multipart("related", part("text/html", b"First"), picture)
        ),
        part("text/html", b"<meta charset=koi8-r><p>" + "Да".encode("koi8-r")),
        part("text/plain", b"Third", "Content-Disposition: inline; filename=note.txt"),
        part("text/csv; name=a.csv", b"1,2"),
        part("text/plain", b"nameless", "Content-Disposition: attachment"),
        part("message/delivery-status", b"Action: failed\n\nStatus: 5.1.1"),
    )
    assert text(data) == (
        "First\n\nДа\n\nAction: failed\n\nStatus: 5.1.1\n\nAttachment: attachment-1.png (3 B)\n"
        "Attachment: note.txt (5 B)\nAttachment: a.csv (3 B)\nAttachment: attachment-4.txt (8 B)\n"
    )


@pytest.mark.parametrize(
    ("parameters", "path"),
    [
        ("filename*=iso-8859-1'de'Gr%F6%DFe.txt", "Größe.txt"),
        ("filename=Groesse.txt; filename*=UTF-8''Gr%C3%B6%C3%9Fe.txt", "Größe.txt"),
        ("filename*0*=utf-8''Gr%C3;\n filename*1*=%B6%C3%9Fe;\n filename*2=\".txt\"", "Größe.txt"),
        ('filename="=?utf-8?b?R3LDtsOfZQ==?=\n =?utf-8?q?.txt?="', "Größe.txt"),
        ('filename="Größe; 2.txt"', "Größe; 2.txt"),
        ('filename="../../a.txt"', "a.txt"),
        ("filename*=utf-8''a%0Ab.txt", "a b.txt"),
    ],
)
def test_the_line_of_an_attachment_gives_its_path(parameters, path):
    data = part("application/pdf", b"1", f"Content-Disposition: attachment; {parameters}")
    assert contents(mail, data) == {path: b"1"} and text(data) == f"Attachment: {path} (1 B)\n"


def test_namesakes_are_both_kept():
    data = mail_of(attachments=[("a.pem", b"1"), ("a.pem", b"2")])
    assert contents(mail, data) == {"a.pem": b"1", "(2)/a.pem": b"2"}
    assert text(data).endswith("Attachment: a.pem (1 B)\nAttachment: (2)/a.pem (1 B)\n")


def test_a_forwarded_message_is_a_member_byte_for_byte():
    inner = mail_of("Inside", {"a.txt": b"1"}, subject="Q1/Q2 für Pat")
    encoded = part("message/rfc822; name=b.eml", base64.encodebytes(inner), "Content-Transfer-Encoding: base64")
    data = multipart("mixed", part("message/rfc822", inner), encoded)
    assert contents(mail, data) == {"Q1-Q2 für Pat.eml": inner, "b.eml": inner}
    assert contents(mail, multipart("digest", b"\n" + inner)) == {"Q1-Q2 für Pat.eml": inner}


def test_an_invitation_is_told_beside_the_body():
    assert text(multipart("alternative", part("text/plain", b"Come."), part("text/calendar", INVITATION))) == (
        "Come.\n\nCalendar: request\nEvent: Budget, again\nStart: 2024-05-06 09:00 Europe/Berlin\n"
        "End: 2024-05-06 08:00 UTC\nAttendee: Doe: Pat <pat@example.com> (accepted)\n"
        "Description: Bring figures.\nAnd cake.\nStart: 2024-05-07\nEnd: before 2024-05-08\n\n"
        f"Attachment: attachment-1.ics ({len(INVITATION)} B)\n"
    )


@pytest.fixture(scope="module")
def smime(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smime")

    def openssl(command, data=b""):
        arguments = [program("openssl"), *command.split()]
        return subprocess.run(arguments, input=data, cwd=folder, check=True, capture_output=True).stdout

    openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=pat -keyout key -out certificate")
    inner = EmailMessage()
    inner.set_content("We chose plan B.")
    inner.add_attachment(bytes(9000), "application", "pdf", filename="a.pdf")
    return lambda options: openssl(f"smime -subject Plan {options}", inner.as_bytes())


@pytest.mark.parametrize("options", ["", "-nodetach", "-nodetach -stream"])
def test_signed_mail_is_read(smime, options):
    data = smime(f"-sign -signer certificate -inkey key {options}")
    document = mail.convert(data)
    assert document.text.startswith("Subject: Plan\n\nWe chose plan B.\n\nAttachment: a.pdf") and not document.left_out
    assert contents(mail, data)["a.pdf"] == bytes(9000)


def test_encrypted_mail_is_named(smime):
    armour = b"-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----"
    pgp = multipart(
        "encrypted", part("application/pgp-encrypted", b"Version: 1"), part("application/octet-stream", armour)
    )
    for data in (smime("-encrypt -aes256 certificate"), pgp, part("text/plain", armour)):
        assert mail.convert(data).left_out == ["the encrypted content"]


def test_what_outlook_packs_into_winmail_dat_is_named():
    assert "winmail.dat" in mail.convert(mail_of(attachments={"winmail.dat": b"x\x9f>\x22"})).left_out[0]


def test_a_cut_message_says_so_and_so_does_its_last_attachment():
    data = mail_of(attachments={"a": b"whole", "b": bytes(3000)})[:-1000]
    assert "cut short" in mail.convert(data).left_out[0]
    first, second = mail.members(io.BytesIO(data))
    assert first.open().read() == b"whole"
    given, refusal = read_until_refused(second.open())
    assert len(given) > 2000 and "cut short" in refusal


def test_a_boundary_that_never_comes_loses_no_text():
    assert text(part("multipart/mixed; boundary=x", b"We chose plan B.")) == "We chose plan B.\n"


@pytest.mark.parametrize("date", ["soon", "1 Jan 99999999999 10:00 +0000"])
def test_an_odd_date_is_shown_as_it_is(date):
    data = part("image/png", b"1", f"Date: {date}")
    assert text(data).startswith(f"Date: {date}\n") and next(mail.members(io.BytesIO(data))).modified is None


def test_other_bytes_and_endless_nesting_are_refused():
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(1500))
    for data in (b"", b"Just some words.\n", bytes(100), nested):
        with pytest.raises(Unreadable, match="not really in mail"):
            mail.convert(data)


def test_damage_raises_nothing_but_a_refusal():
    data = mail_of("Grüße", {"Größe " * 20: b"1"}, subject="Ä", html="<p>Something else entirely</p>")
    assert refused_share(mail, mutations(data, 400)) < 1
