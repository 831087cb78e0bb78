"""One document with most of Word's features, in each word processor's format, beside independent readers."""

import contextlib
import random
import re
import subprocess

import pytest
from lxml import etree

from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents import legacy, open_text, word
from tests.support import word_files as w
from tests.support.documents import saved_by_libreoffice
from tests.support.open_text_files import odt, p
from tests.support.programs import program
from tests.support.server import write_tree

NUMBER_FORMATS = (
    "decimal decimalZero upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText ordinalText "
    "ideographTraditional chineseCountingThousand koreanCounting ganada aiueoFullWidth hebrew1"
)
CHECKED = "<w:checkBox><w:checked/></w:checkBox>"
MENU = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Basic"/><w:listEntry w:val="Gold"/></w:ddList>'
CLAUSES = w.abstract_list(1, w.level(0, "%1."), w.level(1, "%1(%2)", "lowerLetter")) + w.list_instance(1, 1)
LEASE = w.docx(
    w.paragraph("Findings", pStyle="Heading1")
    + w.paragraph("The café is due in ", w.tracked("del", "30"), w.tracked("ins", "90"), " days.")
    + w.paragraph("Dose: 50 ", w.run('<w:sym w:font="Symbol" w:char="F06D"/>'), "g in 东京")
    + w.paragraph("Limit: 10", w.run("6", vertAlign="superscript"), ". Fee: $400", w.note_mark("footnote", 2))
    + w.paragraph(w.field("FORMCHECKBOX", form=CHECKED), " Yes. Plan: ", w.field("FORMDROPDOWN", form=MENU))
    + w.paragraph(w.commented("Rent is 900.", 0), " Term is a year. ", w.commented("Deposit is 2700.", 1))
    + w.paragraph(w.run("void", strike=True), " ", w.run("aside", vanish=True), " ", w.run("loud", caps=True))
    + w.paragraph(w.field('HYPERLINK "https://example.com/"', "Our site"), w.text_box("Boxed"))
    + w.paragraph("Outlook", pStyle="Heading1")
    + w.item("Pay")
    + w.item("on time", level=1)
    + w.table(w.row(w.cell("North", vMerge="restart"), "Al"), w.row(w.cell("", vMerge=True), "Bo"))
    + w.paragraph("More next year.")
    + w.section(footer_default="footer"),
    styles=w.style("Heading1", f"<w:pPr>{w.settings(outlineLvl=0)}</w:pPr>", name="heading 1"),
    numbering=CLAUSES,
    footer=w.paragraph("Internal use only"),
    footnotes=w.note("footnote", 2, "Net."),
    comments=w.comment(0, "Pat", "Too high.") + w.comment(1, "Pat", "Too high."),
)
LEASE_TEXT = """# Findings

The café is due in {--30--}{++90++}{>>Pat<<} days.

Dose: 50 μg in 东京

Limit: 10⁶. Fee: $400[^1]

☒ Yes. Plan: Gold

Rent is 900.{>>Pat: Too high.<<} Term is a year. Deposit is 2700.{>>Pat: Too high.<<}

~~void~~ [hidden: aside] LOUD

[Our site](https://example.com/)

Boxed

# Outlook

1. Pay
  1(a) on time

| North | Al |
| --- | --- |
| North | Bo |

More next year.

[footer: Internal use only]

[^1]: Net.
"""


@pytest.fixture(scope="module")
def leases(tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("leases"), {"lease.docx": LEASE})
    saved = {end: saved_by_libreoffice(folder / "lease.docx", end, folder) for end in ("odt", "doc", "rtf", "epub")}
    return {"docx": LEASE} | {ending: path.read_bytes() for ending, path in saved.items()}


@pytest.mark.parametrize("ending", ["docx", "odt"])
def test_a_document_reads_as_its_owner_sees_it(server, owner, leases, ending):
    name = f"lease.{ending}"
    write_tree(server.root, {name: leases[ending]})
    assert owner.call("read_file", path=name).text == LEASE_TEXT
    assert owner.call("search_text", pattern="50 μg").text.endswith("Dose: 50 μg in 东京")
    assert owner.call("read_file", path=name, symbol="Outlook").text.startswith("# Outlook\n\n1. Pay")


@pytest.mark.parametrize("ending", ["doc", "rtf", "epub"])
def test_the_other_formats_are_read_and_searched(server, owner, leases, ending):
    write_tree(server.root, {f"lease.{ending}": leases[ending]})
    text = owner.call("read_file", path=f"lease.{ending}").text
    assert all(part in text for part in ("The café", "50 �g in 东京", "~~void~~", "| North | Bo |", "Net."))
    assert owner.call("search_text", pattern="next year").text.endswith(":More next year.")


@pytest.mark.parametrize("ending", ["doc", "rtf"])
def test_what_the_older_formats_lose_is_named(leases, ending):
    left_out = "\n".join(legacy.convert(leases[ending]).left_out)
    for loss in ("tracked changes", "raising", "hidden", "symbol fonts", "check boxes", "comments", "footers", ".docx"):
        assert loss in left_out


@pytest.mark.parametrize("converter", [word, open_text, legacy])
def test_a_file_is_read_by_its_bytes(leases, converter):
    for data in leases.values():
        assert "More next year." in converter.convert(data).text
    with pytest.raises(Unreadable, match="encrypted"):
        converter.convert(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))


def test_an_empty_document_has_no_text():
    assert word.convert(b"").text == word.convert(w.docx(w.paragraph())).text == ""
    assert open_text.convert(b"").text == open_text.convert(odt(p())).text == ""


def random_document():
    """Words that are split over runs and wrapped in all that may hold a run, in lists of many formats."""
    choose = random.Random(1)
    words = ["30 days", r"C:\temp", "[draft]", "R&D", "_own_", "5*3", "$5", "(x)", "No.:", "*", "crêpe", "ab<c"]
    wrappers = [
        w.run,
        lambda text: w.run(text, b=True, i=True),
        lambda text: w.run(text[:1], u="single") + w.run(text[1:] + "."),
        lambda text: w.field("QUOTE x", text),
        lambda text: w.control(w.run(text)),
        lambda text: f'<w:smartTag w:element="a">{w.run(text)}</w:smartTag>',
        lambda text: f'<w:hyperlink w:anchor="a">{w.run(text)}</w:hyperlink>',
        lambda text: w.run(text) + w.run("<w:tab/>") + w.run("z"),
    ]

    def sentence():
        return w.run("Then") + "".join(w.run(" ") + choose.choice(wrappers)(choose.choice(words)) for _ in range(5))

    body, definitions, instances = "", "", ""
    for number, name in enumerate(NUMBER_FORMATS.split(), 1):
        levels = (w.level(0, "%1.", name), w.level(1, "%2)", "lowerRoman", 3), w.level(2, "%2-%3", "upperLetter", 25))
        definitions += w.abstract_list(number, *levels)
        instances += w.list_instance(number, number)
        for _ in range(23):
            body += w.item(sentence(), number) + choose.choice(["", "", w.paragraph(sentence())])
            body += "".join(w.item(sentence(), number, depth) for depth in choose.choice([(), (), (1, 2, 2, 2, 1)]))
    numbered = f"<w:numPr>{w.settings(ilvl='{0}', numId=99)}</w:numPr>{w.settings(outlineLvl='{0}')}"
    styles = "".join(w.style(f"H{n}", f"<w:pPr>{numbered.format(n)}</w:pPr>", name=f"heading {n + 1}") for n in (0, 1))
    definitions += w.abstract_list(99, w.level(0, "Part %1", pStyle="H0"), w.level(1, "%1.%2", pStyle="H1"))
    body += "".join(w.paragraph(sentence(), pStyle=f"H{n}") + w.paragraph(sentence()) for n in (0, 1, 1, 0, 1))
    return w.docx(body, numbering=definitions + instances + w.list_instance(99, 99), styles=styles)


def words_by_line(text):
    return [line.lstrip("#").split() for line in text.removeprefix("\ufeff").splitlines() if line.strip()]


def test_text_and_list_numbers_agree_with_libreoffice(tmp_path):
    source = write_tree(tmp_path, {"a.docx": random_document()}) / "a.docx"
    theirs = words_by_line(saved_by_libreoffice(source, "txt:Text (encoded):UTF8", tmp_path).read_text())
    assert len(theirs) > 500
    assert words_by_line(word.convert(source.read_bytes()).text) == theirs
    assert words_by_line(open_text.convert(saved_by_libreoffice(source, "odt", tmp_path).read_bytes()).text) == theirs


@pytest.mark.parametrize(("changes", "kept", "dropped"), [("accept", r"\+\+", "--"), ("reject", "--", r"\+\+")])
def test_accepting_or_rejecting_the_marks_agrees_with_pandoc(changes, kept, dropped):
    choose = random.Random(2)

    def piece():
        text = w.run(choose.choice(["a", "b ", "10", " c"]), **choose.choice([{}, {"vertAlign": "superscript"}]))
        text = text if "10" in text else text.replace("superscript", "baseline")
        kind = choose.choice(["", "ins", "del", "moveFrom", "moveTo"])
        return w.tracked(kind, text, author=choose.choice(["Al", "Bo"])) if kind else text

    data = w.docx("".join(w.paragraph("Then ", *(piece() for _ in range(8)), ".") for _ in range(100)))
    command = [program("pandoc"), "--from=docx", "--to=plain", "--wrap=none", f"--track-changes={changes}"]
    theirs = subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode()
    ours = re.sub(rf"\{{>>.*?<<\}}|\{{{dropped}.*?{dropped}\}}|\{{{kept}|{kept}\}}", "", word.convert(data).text)
    assert words_by_line(ours) == words_by_line(theirs)


def with_broken_xml(data, choose):
    parts = w.unzipped(data)
    name = choose.choice([name for name in parts if name.endswith(".xml") and parts[name]])
    elements = list(etree.fromstring(parts[name]).iter("*"))
    for element in choose.choices(elements, k=10):
        other = choose.choice(elements)
        if element.attrib and choose.random() < 0.6:
            element.set(choose.choice(element.keys()), choose.choice(["", "-1", "0", "9" * 30, "x", "²", "%9"]))
        elif choose.random() < 0.5:
            element.tag = other.tag
        else:
            with contextlib.suppress(ValueError):  # It cannot go inside itself.
                other.append(element)
    return w.zipped(parts | {name: etree.tostring(elements[0])})


@pytest.mark.parametrize("ending", ["docx", "odt", "doc", "rtf", "epub"])
def test_damage_gives_text_or_a_refusal(leases, ending):
    choose, outcomes = random.Random(3), set()
    for attempt in range(120):
        if ending in ("docx", "odt") and attempt % 4:
            data = with_broken_xml(leases[ending], choose)
        else:
            data = bytearray(leases[ending][: choose.choice([None, None, 3, 600])])
            for _ in range(10):
                data[choose.randrange(len(data))] = choose.randrange(256)
        try:
            outcomes.add(type(word.convert(bytes(data)).text))
        except (Unreadable, TooLarge):
            outcomes.add(Unreadable)
    assert Unreadable in outcomes
