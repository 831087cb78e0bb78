"""Word documents for the conversion benchmark: a usual one is a report of about twenty pages."""

import random

from tests.support import word_files as w

_SENTENCE = "the tenant shall pay rent within thirty days of each invoice unless both parties agree otherwise"
_FONT = '<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/>'


def builders():
    return {"docx": report}


def report(scale):
    choose = random.Random(scale)

    def words(count):
        return " ".join(choose.choices(_SENTENCE.split(), k=count)) + " "

    def prose():
        return "".join(w.run(words(12), _FONT, sz=22, b=int(choose.random() < 0.2)) for _ in range(6))

    body, notes = [], []
    for chapter in range(1, 20 * scale + 1):
        body.append(w.paragraph(words(4), pStyle="Heading1"))
        body += [w.paragraph(prose(), jc="both") for _ in range(5)]
        body.append(
            w.paragraph(w.tracked("del", words(2)), w.tracked("ins", words(3)), w.note_mark("footnote", chapter))
        )
        body += [w.item(words(10), level=index % 2) for index in range(4)]
        body.append(w.table(*(w.row(*(words(2) for _ in range(4))) for _ in range(5)), columns=4))
        notes.append(w.note("footnote", chapter, words(15)))
    return w.docx(
        "".join(body) + w.section(footer_default="footer"),
        styles=w.style("Heading1", name="heading 1"),
        numbering=w.abstract_list(1, w.level(0, "%1."), w.level(1, "(%2)", "lowerLetter")) + w.list_instance(1, 1),
        footnotes="".join(notes),
        footer=w.paragraph("Internal use only"),
    )
