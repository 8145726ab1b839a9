"""Tags that direct the voice, however the deltas fall."""

import pytest

from firstword.text.segments import Ending, Mark, Prosody, Urgency
from tests.text.cutting import clean, cut, so_far, splits

DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE speak PUBLIC "-//W3C//DTD SYNTHESIS 1.0//EN" "synthesis.dtd">
<speak version="1.1" xmlns="http://www.w3.org/2001/10/synthesis"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="http://www.w3.org/2001/10/synthesis
                           http://www.w3.org/TR/speech-synthesis11/synthesis.xsd"
       xml:lang="en-GB">
  <!-- a greeting -->
  <p>
    <s>Tom &amp; Ann
       are <![CDATA[here]]></s>
    <s xml:lang="fr">Salut</s>
  </p>
  <ssml:break time='250ms' />
  Bye
</speak>
"""


def script(passages):
    """The passages in short: text, with its speaker before it and pauses after it."""
    parts = []
    for passage in passages:
        if passage.clean:
            speaker = passage.voice + passage.language
            parts.append(f"{speaker}> {passage.clean}" if speaker else passage.clean)
        parts += [] if passage.pause is None else [passage.pause]
    return parts


def directed(passages):
    return [(p.clean[d.start : d.end], d) for p in passages for d in p.directions]


def problems(text):
    return [text[n.text_start : n.text_end] for p in cut([text]) for n in p.tag_problems]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Wait <break time="2s"/> for it', ["Wait", 2, "for it"]),
        ("**Hi.** [pause:1.5s]Go[pause: 200ms]", ["Hi.", 1.5, "Go", 0.2]),
        ('<break/><break strength="strong"></break>Hi', [0.4, 0.7, "Hi"]),
        ("One<break time=1s/>two<BREAK TIME=“2s”>", ["One", 1, "two", 2]),
        ('He said <voice name="emma">"no"</voice>. So', ["He said", 'emma> "no".', "So"]),
        ('<lang xml:lang="de">Am 3. Mai</lang>, yes', ["de> Am 3. Mai,", "yes"]),
        ('<voice name="a">So </voice><voice name="a">far</voice>', ["a> So far"]),
        ("<speak><s>One</s><s>Two</s></speak>", ["One.", "Two."]),
        ("<speak># Plan\nGo\n- one\n- two</speak>", ["Plan.", "Go.", "one.", "two."]),
        ("Type `<break/>` or the <break> tag", ["Type <break/> or the break tag"]),
        ("H<sub>2</sub>O is <mark>wet</mark>", ["H2O is wet"]),
        (DOCUMENT, ["en-GB> Tom & Ann are here.", "fr> Salut.", 0.25, "en-GB> Bye."]),
    ],
)
def test_breaks_and_speakers_end_passages(text, expected):
    for deltas in splits(text):
        assert script(cut(deltas)) == expected
    assert not problems(text)


def test_a_paragraph_ends_like_one():
    assert cut(["<p>One.</p><p>Two.</p>"])[0].ending is Ending.PARAGRAPH


@pytest.mark.parametrize(
    ("tagged", "text", "fields"),
    [
        ("<spell>**A1, b.C**</spell>", "A1, b.C", {"say_as": "characters"}),
        ('<say-as interpret-as="telephone">555 01</say-as>', "555 01", {"say_as": "telephone"}),
        (
            '<say-as interpret-as="date" format="ddmmyy">1.2.03</say-as>',
            "1.2.03",
            {"format": "dmy"},
        ),
        ('<sub alias="R &amp; D">Dr. Res</sub>', "Dr. Res", {"alias": "R & D"}),
        ('<sub alias="love">❤</sub>', "❤", {"alias": "love"}),
        (
            '<phoneme alphabet="ipa" ph="təˈmɑːtəʊ">tomato</phoneme>',
            "tomato",
            {"phonemes": "təˈmɑːtəʊ"},
        ),
    ],
)
def test_a_reading_covers_its_text_and_is_never_cut(tagged, text, fields):
    for deltas in splits(f"It is {tagged}, yes"):
        ((found, direction),) = directed(cut(deltas, urgency=Urgency.ABANDONED))
        assert (found, {name: getattr(direction, name) for name in fields}) == (text, fields)


@pytest.mark.parametrize(
    ("attributes", "prosody", "reported"),
    [
        ('rate="slow" volume="soft" pitch="high"', Prosody(0.8, 0.5, 2), False),
        ('rate="150%" pitch="-3st"', Prosody(1.5, 1, -3), False),
        ('rate="-25%" volume="-20dB" pitch="+100%"', Prosody(0.75, 0.1, 12), False),
        ('rate="1.2" volume="50"', Prosody(1.2, 0.5), False),
        ('rate="900%" volume="+999999dB" pitch="-100%"', Prosody(2, 2, -12), True),
        ('rate="nan" pitch="200Hz" volume="loud" range="high"', Prosody(volume=1.4), True),
    ],
)
def test_prosody_is_clamped_and_does_not_cut(attributes, prosody, reported):
    (passage,) = cut([f"It is <prosody {attributes}>so *very* far</prosody> away"])
    ((text, direction),) = directed([passage])
    assert (text, direction.prosody) == ("so very far", prosody)
    assert bool(passage.tag_problems) is reported


def test_prosody_nests_and_outlasts_a_passage():
    text = '<prosody rate="50%">Oh, a <prosody pitch="+2st"><spell>b</spell></prosody></prosody> c'
    assert [(text, d.prosody, d.say_as) for text, d in directed(cut(text))] == [
        ("Oh,", Prosody(0.5), ""),
        ("a", Prosody(0.5), ""),
        ("b", Prosody(0.5, 1, 2), "characters"),
    ]


def test_marks_go_with_the_text_after_them():
    text = 'Hi. <mark name="wave"/>Go on.<mark name="end"/>'
    assert [passage.marks for passage in cut([text])] == [(), (Mark("wave", 4), Mark("end", 29))]


@pytest.mark.parametrize(
    ("tag", "pause"),
    [
        ('<break time="1h"/>', 0.4),
        ('<break time="99s"/>', 10),
        ('<break time="-1s"/>', 0),
        ('<break time="500"/>', 0.5),
        ("[pause:long]", 0.4),
        ("[pause:1s", None),
        ('<break time="1s', None),
        ('<break time="1s/>', None),
        ("<break 2 seconds/>", None),
        ('<prosody rate="slow>', None),
        ('<prosody rate="slow"', None),
        ('<prosody rate="slow">', None),
        ("</prosody>", None),
        ("</prosody", None),
        ("<spell>", None),
        ('<sub alias="x">', None),
        ('<say-as interpret-as="colour">', None),
        ('<phoneme alphabet="x-sampa" ph="a">', None),
        ('<emphasis level="strong">', None),
        ('<amazon:effect name="whispered">', None),
        ("<mark/>", None),
    ],
)
def test_a_wrong_tag_is_reported_and_costs_no_speech(tag, pause):
    text = f"Well {tag} go on. Then stop,"
    for deltas in splits(text):
        passages = cut(deltas)
        assert " ".join(clean(passages)) == "Well go on. Then stop,"
        assert [p.pause for p in passages if p.pause is not None] == [pause] * (pause is not None)
        assert any(passage.tag_problems for passage in passages)
    assert problems(text) == [tag]


def test_a_tag_left_open_is_reported_though_all_was_spoken():
    assert problems('<voice name="emma">Hi,') == ['<voice name="emma">']


def test_a_reading_that_never_closes_holds_only_its_sentence():
    assert so_far("<spell>AB12 is your ticket. Keep it. And") == [
        "AB12 is your ticket.",
        "Keep it.",
    ]


def test_nothing_inside_a_reading_can_run_past_it():
    ((text, _),) = directed(passages := cut(['<sub alias="x">a<!--b</sub> c --> d']))
    assert (text, clean(passages)) == ("a b", ["a b c --> d"])


def test_plain_text_has_no_tags():
    text = 'a <break time="1s"/> <spell>b</spell>'
    assert script(cut([text], plain=True)) == [text]


@pytest.mark.parametrize(
    ("kind", "text", "reported"),
    [("date", "soon", True), ("digits", "none", True), ("ordinal", "IV", False)],
)
def test_a_say_as_with_no_number_is_reported(kind, text, reported):
    tag = f'<say-as interpret-as="{kind}">'
    assert problems(f"It is {tag}{text}</say-as>.") == [tag] * reported
