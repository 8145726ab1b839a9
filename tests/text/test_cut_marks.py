"""Where passages end when the text has punctuation."""

import pytest

from firstword.text.segments import Ending
from tests.text.cutting import clean, cut, so_far, splits

# A bar marks each cut.
ENGLISH = [
    "Okay, |the kettle is on, and the cups are out. |Sit down; rest.",
    "It weighs 12.75 grams. |That is light.",
    "We sold 1,250,000 copies, |or so.",
    "Take bus 73. |It stops here.",
    "Install 3.11.4 today. |Then restart.",
    "Come at 7:45, |not later.",
    "Leave at 9 a.m. sharp. |Be back by 5 p.m. |We lock up.",
    "It starts at 8 p.m. Eastern on Friday.",
    "Ask Dr. Okafor or Mrs. Chen. |They know.",
    "We met in St. Paul on Elm St. |It rained.",
    "Read C. S. Lewis and J. A. Baker. |Both are good.",
    "The U.K. Treasury agreed. |So did the U.S. |That settled it.",
    "Use a citrus (e.g. Meyer lemon) here.",
    "Use a fat (e.g., lard) here. |Ask Acme Inc., Boston, for more.",
    "Pack socks etc. and go. |Add maps etc. |Leave early.",
    "See Fig. 7 and No. 12. |No. |Not that one.",
    "It is due Sept. 9, 2031. |Pay early.",
    "On Friday, 3/14 works.",
    "Heat it to 200°C. |Bake the loaf. |Take vitamin D. |Sleep well.",
    "The max temp. is low.",
    "Your PIN: 4471 is ready.",
    "One thing: |stay warm.",
    "Steps: 1. Rinse it. |2. Dry it.",
    "Go to https://example.org/a,b?c=1;d=2!e. |Log in.",
    "Write to ana.ruiz@mail.example.net, |please.",
    "Open config.yaml in Node.js now.",
    "Call Console.WriteLine first.",
    "Hmm... |Maybe so. |Really?! |Yes.",
    '"Run!" |she said. |"Why?" he asked. |"Just go." |He went.',
    "(It is free.) |Take one.",
    "Plot (3, 4) (or, if not, skip it), |then rest.",
    "Sorry :( I can't, |not today.",
    "So 5! = 120. |We won by 5! |Great.",
    "Tie 12 in. wide strips. |Cut 3 ft. lengths.",
    "That is all.|Next we pack.|Ready?|Yes.",
    "It uses Vue.js.|Then it builds.",
    "sure thing. |i can help. |ask away",
]
OTHERS = [
    ("zh", "好的，|明天见，别迟到。|你几点出发？|早点吧！"),
    ("zh", "“你来吗？”|她问。|我没回答。"),
    ("zh", "总价是1,299.50元，|下午3：30送到。"),
    ("zh", "好的。|我推荐《你好！春天》这本书。"),
    ("zh", "让我想想……|也许——明天吧。"),
    ("zh", "可以,|没问题!|走吧.|好"),
    ("zh", "二、准备材料。|步骤：1.清洗；2.切片。"),
    ("zh", "网址是https://example.cn/a?b=1，|请打开。"),
    ("ja", "はい、|母は「すぐ帰ります。」と言いました。|えっ！？|本当？"),
    ("ja", "ﾊｲ､|ｿｳﾃﾞｽ｡|ﾄﾞｳｿﾞ｡"),
    ("ja", "気温は２３．５度です．|晴れです．"),
    ("de-DE", "Am 3. Mai ist z. B. frei. |Er sagte: „Gut.“ |Dann ging er."),
    ("de", "Es sind 2,5 Mio. € in 5 Min. 30 Sek. weg. |Schade."),
    ("fr", "Comptez env. 40 minutes. |Merci."),
    ("ru", "Это г. Казань и ул. Цветочная. |Там 3 тыс. рублей."),
    ("hi", "मैं ठीक हूँ। |आप कैसे हैं?"),
]


@pytest.mark.parametrize(("language", "marked"), [("en-US", text) for text in ENGLISH] + OTHERS)
def test_cuts(language, marked):
    text, expected = marked.replace("|", ""), marked.split("|")
    assert [passage.raw for passage in cut([text], language)] == expected


@pytest.mark.parametrize(
    "text",
    [text for text in ENGLISH if "temp." not in text],  # Which only look-ahead can tell.
)
def test_deltas_do_not_move_cuts(text):
    text = text.replace("|", "")
    expected = clean(cut([text]))
    for deltas in splits(text):
        assert clean(cut(deltas)) == expected


@pytest.mark.parametrize(
    "text", ["Sure,", "Hello!", "It's late;", "**Yes**,", "好的，", "你好。", "はい、", "本当？"]
)
def test_first_passage_needs_no_look_ahead(text):
    assert so_far(text) == [text.replace("*", "")]


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Really?", " "),
        ("Sure.", " "),
        ("Note:", " T"),
        ("It is 3.", " "),
        ("About 1,", " o"),
        ("In May,", " w"),
        ('"Hello,', '" '),
        ("(Yes!", ") "),
        ("**Great!", "** "),
        ("See www.example.com/a,", " "),
        ("「はい。", "」次"),
    ],
)
def test_first_passage_waits_only_until_it_is_safe(text, rest):
    assert so_far(text) == []
    assert len(so_far(text + rest)) == 1


def test_a_mark_that_comes_late_is_silent():
    assert clean(cut(["Wow!", "!! Nice."])) == ["Wow!", "Nice."]


def test_endings():
    passages = cut(["First, a word. Then a line\nand a paragraph.\n\nDone"])
    assert [passage.ending for passage in passages] == [
        Ending.CLAUSE,
        Ending.SENTENCE,
        Ending.SENTENCE,
        Ending.PARAGRAPH,
        Ending.SENTENCE,
    ]
