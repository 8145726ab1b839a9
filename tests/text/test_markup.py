"""What is left to read of Markdown, HTML and emoji, however the deltas fall."""

import pytest

from firstword.text.segments import Urgency
from tests.text.cutting import clean, cut, so_far, splits

CASES = {
    "emphasis": ("A **big**, _fat_ and ***loud*** ~~old~~ cat", "A big, fat and loud old cat"),
    "emphasis in Chinese": ("请**不要**靠近", "请不要靠近"),
    "emphasis unclosed": ("**Mind the gap", "Mind the gap"),
    "products": ("6 * 7 and 2*3 and a*b and 2**8", "6 * 7 and 2*3 and a*b and 2**8"),
    "comparisons": ("x < 5 and a<b and b>c", "x < 5 and a<b and b>c"),
    "identifiers": ("set max_size to ~5", "set max_size to ~5"),
    "headings": ("# Plan\nGo now\n### 结果\n#1 pick", "Plan. Go now. 结果。 #1 pick"),
    "bullets": ("- tea\n  * [x] milk\n• -5 degrees", "tea. milk. -5 degrees"),
    "numbered": ("1. 5 eggs\n2) Rice\n**3.** Salt\n4️⃣ Oil", "1, 5 eggs. 2, Rice. 3, Salt. 4, Oil"),
    "numbered in Chinese": ("1.洗米\n2、加水", "1, 洗米。 2, 加水"),
    "decimal first": ("1.5 cups", "1.5 cups"),
    "quotes and rules": ("> Be kind\n> > Always\n\n---\n***\nEnd", "Be kind. Always. End"),
    "link": ('See [the map](https://e.org/A_(b) "Map") now', "See the map now"),
    "link unclosed": ("See [the map](https://e.org/a and go", "See the map and go"),
    "link by reference": ("See [docs][d].\n[d]: https://e.org\nBye", "See docs. Bye"),
    "image": ("![A red fox](fox.png) runs", "A red fox runs"),
    "not a link": ("Pick [one] (any) or [two](see below)", "Pick one (any) or two(see below)"),
    "citations": ("It is old[1][2] and big[^a]【3†source】.", "It is old and big."),
    "bare address": ("At <https://e.org/_a_> or a_b@e.org", "At https://e.org/_a_ or a_b@e.org"),
    "table": ("| Day | Low |\n|:--|--:|\n| Mon | 4 |\n| 5 | 200 |", "Day, Low. Mon, 4. 5, 200"),
    "table without edges": ("Day | Low\n--- | ---\nMon | 4", "Day, Low. Mon, 4"),
    "inline code": ("Run `a_b *c* <d>` now", "Run a_b *c* <d> now"),
    "code block": ('Look:\n  ```js\n  a = "```";\n  ```\nDone', "Look: Done"),
    "code block of tildes": ("Look\n~~~\n```\n~~~\nDone", "Look. Done"),
    "code block after text": ("Run: ```sh\nls\n```Done", "Run: Done"),
    "code block unclosed": ("Look\n```\nx = 1. More", "Look."),
    "fence named": ("Type ``` to begin. Go", "Type to begin. Go"),
    "think": ("<think>\nHm, `no`.\n</think>\n\nYes", "Yes"),
    "think unclosed": ("Yes. <Thinking>but maybe", "Yes."),
    "think cut off": ("Yes. <thin", "Yes."),
    "tags": ('<p class="a">Hi <b>you</b><br/>there</p><!-- x --><|end|>', "Hi you. there."),
    "tags in a table": ("<tr>\n <td>Tea</td>\n <td>3</td>\n</tr><style>p{}</style>", "Tea, 3."),
    "tags named": ("Press <Enter> in the <script> tag", "Press Enter in the script tag"),
    "superscripts": ("x<sup>2</sup> on the 1<sup>st</sup>", "x^2 on the 1st"),
    "entities": ("caf&eacute; &amp; R&D&nbsp;&#33;", "café & R&D!"),
    "escapes": (r"2 \* 3 in C:\temp\text", r"2 * 3 in C:\temp\text"),
    "formulas": (r"So $x^2$ is \(3 \times \frac{1}{2}\)", "So x^2 is 3 × 1/2"),
    "prices": ("$5 + $5 = $10 or $3-$4", "$5 + $5 = $10 or $3-$4"),
    "emoji": ("Nice 👏🏿 work👨‍👩‍👧team 🇯🇵 ❤️.", "Nice work team."),
    "wrapped prose": (
        "This line was wrapped by an editor at some width or\nother",
        "This line was wrapped by an editor at some width or other",
    ),
    "saved on Windows": ("\ufeff# One\r\n\r\n```\r\nx\r\n```\r\n- Two", "One. Two"),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_markup(text, expected):
    for deltas in splits(text):
        assert " ".join(clean(cut(deltas))) == expected


@pytest.mark.parametrize("opener", ["**", "_", "`", "[", "<b>", "~~", "| ", "> "])
def test_speech_does_not_wait_for_a_closing_mark(opener):
    assert so_far(f"{opener}Stop here. Then") == ["Stop here."]
    assert so_far(f"{opener}Stop here.", urgency=Urgency.STALLED) == ["Stop here."]


def test_marks_go_with_the_text_that_they_enclose():
    passages = cut(["🎉 **Stop here.** *Then* go. 好。**走**"])
    assert [passage.raw for passage in passages] == [
        "🎉 **Stop here.** ",
        "*Then* go. ",
        "好。",
        "**走**",
    ]


def test_origins_point_at_what_was_written():
    (passage,) = cut(["## A [big](http://e.org) **cat**"])
    assert "".join(passage.raw[origin] for origin in passage.origins) == "A big cat"


def test_plain_text_has_no_markup():
    text = "# a *b* <think>c</think> `d` &amp; | e"
    assert clean(cut([text], plain=True)) == [text.partition(" |")[0], "| e"]


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("text", ["a [[b]] c", "a [\x00[b]\u200b] c\x1b", "`a [[b]]` c"])
def test_control_sequences_never_survive(text, plain):
    assert " ".join(clean(cut(text, plain=plain))).replace("`", "") == "a b c"


def test_entities_cannot_spell_a_control_sequence():
    assert clean(cut(["a &#91;&#91;b&rsqb;&rsqb; &#10;c"])) == ["a b c"]
