"""What holds for any text, any deltas and any urgency."""

import random
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from firstword.text.cutter import Cutter
from firstword.text.segments import Direction, Urgency
from firstword.text.spoken import speak
from tests.text.cutting import cut, drain

SCRAPS = [
    *("Hello", "word", "The", "a", "I", "x", "Dr.", "1", "42", "é", "你好", "と"),
    *("🎉", "👩\u200d🍳", "1️⃣", "http://x.y/a_b"),
    *".,!?:…—。，「」\"'*_`[]()<>&#$|\\^=【 \n\x00\x01\ud800",
    *("**", "```", "~~~", "](", "</", "<b>", "</b>", "<think>", "</think>", "<br>", "<td>"),
    *("<!--", "-->", "&amp;", "&#91;", "# ", "- ", "1. ", "---", r"\times", r"\frac{1}{2}"),
    *("[1]", "<tr>", "<sup>", '<a href="x">', " tag", "\r\n", "\n\n", " ", " ", " "),
    *(
        "<style>",
        "</style>",
        "<pre>",
        "<!-- ",
        " to ",
        "~~",
        "\r",
        "\x1b[1m",
        "✅",
        "❌",
        "⭐",
        "☆",
    ),
    *(
        "Москва",
        "ツ",
        "猫",
        "مرحبا",
        "नमस्ते",
        "٣",
        "3.14",
        "4155550132",
        r"\(",
        r"\)",
        "$$",
        "$x",
        "{",
        "}",
    ),
    *("<speak>", "</speak>", "<s>", "</s>", "<p>", "<break/>", '<break time="2s"/>', "[pause:1s]"),
    *('<prosody rate="slow">', "</prosody>", "<spell>", "</spell>", '<sub alias="a b">', "</sub>"),
    *('<voice name="emma">', "</voice>", '<lang xml:lang="de">', "</lang>", '<mark name="m"/>'),
    *("<break", "<prosody", ' rate="', "/>", "[pause:", "<del>", "</del>"),
    "a long stretch of ordinary words that may be wrapped",
]
PHRASES = {
    "en": "Sure|we can do that|it costs $4.1 million|add 2 1/4 cups|at 110 km/h|by 7:15 PM|"
    "read Chapter IX|under Louis XIV|call us at 911|in St. Paul|on Nov. 12, 2030|bus number 62|"
    "pi is 3.14|ask Dr. Wu|your code is 4471|a $20 bill|from 5 to 10 kg|6 * 7 = 42|in 1066|"
    "**very** good|see [the map](https://e.org/a.b)|visit www.example.com/help|nice 👍🏽|x < 5|"
    "it is in config.yaml|a strip 12 in. wide|write to ana.ruiz@example.net|Москва is far|"
    "50 - 18 - 7|fruit, e.g. a pear|account number 4155550132|we use Node.js|on Main St. today",
    "zh": "好的|我们明天再去|一共2张票|第2排|售价¥1,299|下午3:30出发|全长18.5公里|比分是3:1|"
    "电话是13912345678|**请注意**安全|2030年5月1日|需要Python 3.12|气温-5℃|增长了12%",
    "de": "Gut|es sind 2,5 Mio. €|am 3. Mai|ca. 5 Min. später|um 6:45 Uhr|bei -3 °C|z. B. 1 Minute",
    "ru": "Да|на ул. Цветочной|3 тыс. рублей|6 июня|сейчас -7 градусов|д. 5|ещё 1 минута",
    "ja": "はい|明日は駅まで歩きます|4月8日の午後3時|3人で行きます|価格は1,200円です|"
    "2.5%増えました|**必ず**確認して|「行きます」と言った|りんごを3個買う",
}
JOINTS = {
    "en": [" ", " and ", ", ", ". Then ", "! ", "? ", ": ", "\n", "\n\n- ", "\n2. "],
    "de": [" und ", ", ", ". Dann ", "? ", "\n"],
    "ru": [" и ", ", ", ". Потом ", "? ", "\n"],
    "zh": ["", "然后", "，", "。", "！", "；", "\n", "\n- "],
    "ja": ["", "、", "。", "！", "\n", "\n・"],
}


def scraps(rng):
    return "".join(rng.choices(SCRAPS, k=rng.choice([5, 20, 120])))


def deltas_of(text, rng):
    count = rng.randint(0, len(text))
    points = [0, *sorted(rng.sample(range(len(text)), count)), len(text)]
    return [text[start:end] for start, end in pairwise(points)]


def letters(passages):
    return re.sub(r"\W", "", "".join(passage.clean for passage in passages))


def style_at(passage, index):
    found = (d for d in passage.directions if d.start <= index < d.end)
    return replace(next(found, Direction(0, 0)), start=0, end=0)


def performance(passages):
    """Each letter with how it is said, the pauses among them, and the marks and problems."""
    said = []
    for passage in passages:
        for letter in re.finditer(r"\w", passage.clean):
            origin = passage.text_start + passage.origins[letter.start()]
            style = style_at(passage, letter.start())
            said.append((letter[0], origin, style, passage.voice, passage.language))
        said += [] if passage.pause is None else [passage.pause]
    marks = [mark for passage in passages for mark in passage.marks]
    return said, marks, Counter(notice for passage in passages for notice in passage.tag_problems)


@pytest.mark.parametrize("seed", range(8))
def test_passages_tile_any_text(seed):
    rng = random.Random(seed)
    for _ in range(100):
        text, cutter = scraps(rng), Cutter("en", plain=rng.random() < 0.2)
        passages, flushes = [], set()
        for delta in deltas_of(text, rng):
            cutter.push(delta)
            if rng.random() < 0.05:
                cutter.flush()
                flushes.add(cutter.length)
            if rng.random() < 0.7:
                passages += drain(cutter, rng.choice(list(Urgency)))
        cutter.finish()
        passages += drain(cutter)

        assert "".join(passage.raw for passage in passages) == text
        ends = [0] + [passage.text_end for passage in passages]
        assert [passage.text_start for passage in passages] == ends[:-1]
        assert flushes <= set(ends)
        for passage in passages:
            assert len(passage.origins) == len(passage.clean)
            assert list(passage.origins) == sorted(passage.origins)
            assert all(0 <= origin < len(passage.raw) for origin in passage.origins)
            assert not re.search(r"[\x00-\x1f\ud800]", passage.clean)
            for bracket in re.finditer(r"[\[\]]", passage.clean):
                assert style_at(passage, bracket.start()).say_as == "math"
            edges = [edge for d in passage.directions for edge in (d.start, d.end)]
            assert edges == sorted(edges)
            assert all(edge <= len(passage.clean) for edge in edges)


@pytest.mark.parametrize("seed", range(4))
def test_markup_is_read_alike_however_it_arrives(seed):
    rng = random.Random(seed)
    for _ in range(100):
        text = scraps(rng)
        streamed = cut(deltas_of(text, rng), urgency=rng.choice(list(Urgency)))
        assert performance(streamed) == performance(cut([text])), ascii(text)


def test_no_mark_that_stays_open_silences_prose():
    marks = [
        "<style>",
        "<pre>",
        "<script>",
        "<svg>",
        "<think> ",
        "<!--",
        "~~",
        "~~~",
        "```",
        "$",
        "$$",
    ]
    marks += [
        "\\(",
        "<del>",
        "<spell>",
        '<sub alias="x">',
        "<prosody rate=",
        '<break time="1s',
        "[pause:",
    ]
    sentences = [
        "We sold 42 of them.",
        "Это было вчера.",
        "今天有3个人。",
        "Καλή σας μέρα.",
        "Then rest.",
    ]
    rng = random.Random(0)
    for mark in marks * 10:
        prose = rng.sample(sentences, 3)
        text = f"{prose[0]}{rng.choice([' See ', ' Use the '])}{mark} again. {prose[1]}\n{prose[2]}"
        said = letters(cut(deltas_of(text, rng), urgency=rng.choice(list(Urgency))))
        assert all(re.sub(r"\W", "", sentence) in said for sentence in prose), text


def test_plain_text_loses_no_letter():
    rng = random.Random(0)
    for _ in range(200):
        text = scraps(rng)
        passages = cut(deltas_of(text, rng), plain=True)
        assert letters(passages) == re.sub(r"\x1b\[1m|\W", "", text)
        assert not any(p.directions or p.marks or p.pause or p.tag_problems for p in passages)


def test_text_in_one_piece_is_cut_alike_before_and_after_finish():
    rng = random.Random(0)
    for _ in range(300):
        text, cutter = scraps(rng), Cutter("en")
        cutter.push(text)
        cutter.finish()
        passages, expected = drain(cutter), cut([text])
        assert [p.raw for p in passages if p.raw] == [p.raw for p in expected if p.raw], ascii(text)
        assert performance(passages) == performance(expected)


@pytest.mark.parametrize("urgency", Urgency)
@pytest.mark.parametrize("language", PHRASES)
def test_the_words_spoken_do_not_depend_on_deltas_or_urgency(language, urgency):
    def spoken(passages):
        forms = "".join(speak(passage, language).spoken_form for passage in passages)
        return re.sub(r"\W", "", forms).lower()

    rng = random.Random(urgency)
    for _ in range(100):
        phrases = rng.choices(PHRASES[language].split("|"), k=rng.randint(1, 6))
        text = "".join(phrase + rng.choice(JOINTS[language]) for phrase in phrases)
        streamed = cut(deltas_of(text, rng), language, urgency)
        assert spoken(streamed) == spoken(cut([text], language)), [p.raw for p in streamed]


@pytest.mark.parametrize("seed", range(4))
def test_what_is_settled_begins_the_closed_passage(seed):
    def settled(passage, length):
        directions = [d.start for d in passage.directions if d.start < length]
        return passage.text_start, passage.clean[:length], passage.origins[:length], directions

    rng = random.Random(seed)
    for _ in range(60):
        unmarked = rng.choices(["so", "we went", "4155550132", "to", "5 kg", "Dr. Wu"], k=80)
        text = rng.choice([scraps(rng), scraps(rng), " ".join(unmarked)])
        cutter, looks, urgencies = Cutter("en"), [], rng.sample(list(Urgency), 2)
        for delta in [*deltas_of(text, rng), None]:
            cutter.finish() if delta is None else cutter.push(delta)
            for passage in drain(cutter, rng.choice(urgencies)):
                for look in looks:
                    assert settled(passage, look.settled) == settled(look, look.settled), ascii(
                        text
                    )
                    assert passage.before == look.before
                looks = []
            if rng.random() < 0.8 and (look := cutter.peek()):
                assert all(origin < len(look.raw) for origin in look.origins)
                looks.append(look)
        assert not looks
