import unicodedata

import pytest

from readroom.index.passages import question
from readroom.index.passages.terms import terms_in


def terms(text):
    return list(terms_in(text.encode()))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Connections", "connecting"),
        ("CAFÉ", "cafe"),
        (unicodedata.normalize("NFD", "résumé"), "résumé"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("ﬁnance", "finance"),
        ("con\u00adtract", "contract"),
        ("ＡＰＩ", "api"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        (unicodedata.normalize("NFD", "휴가"), "휴가"),
        ("договоры", "Договора"),
        ("parseHTTPHeaders", "parse_http_headers"),
        ("__init__", "init"),
        ("“quoted”—dash", "quoted dash"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("getURLs", ["get", "url", "geturl"]),
        ("sha256", ["sha", "256", "sha256"]),
        ("3fa9c0d1e2", ["3fa9c0d1e2"]),
        ("用API报销单", ["用", "api", "报", "报销", "销", "销单", "单"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("x" * 65 + " ___", []),
    ],
)
def test_the_parts_of_a_word(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("How do I renew the lease?", "renew lease"),
        ("What's in the IT budget", "IT budget"),
        ("WHERE IS THE BUDGET", "budget"),
        ("to be or not", "to be or not"),
        ("who won the war", "won war"),
        ("Wie kann ich den Vertrag kündigen", "Vertrag kündigen"),
        ("请问如何报销吗？", "报销"),
        ("休暇とは何ですか", "休暇"),
        ("什么", "什么"),
    ],
)
def test_filler_words_are_dropped_unless_they_are_all(query, meant):
    assert question.parse(query).terms == terms(meant)
