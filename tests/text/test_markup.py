"""What is left to read of Markdown, HTML and emoji, however the deltas fall."""

import pytest

from firstword.text.segments import Urgency
from tests.text.cutting import clean, cut, so_far, splits

CASES = {
    "emphasis": ("A **big**, _fat_ and ***loud*** ~~old~~ cat", "A big, fat and loud cat"),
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
    "formulas": (r"So $x^2$ is \(3 \times \frac{1}{2}\)", r"So x^2 is 3 \times \frac{1}{2}"),
    "prices": ("$5 + $5 = $10 or $3-$4", "$5 + $5 = $10 or $3-$4"),
    "emoji": ("Nice 👏🏿 work👨‍👩‍👧team 🇯🇵 ❤️.", "Nice work team."),
    "wrapped prose": (
        "This line was wrapped by an editor at some width or\nother",
        "This line was wrapped by an editor at some width or other",
    ),
    "saved on an old Mac": ("One\r```\rx = f(7)\r```\rTwo", "One. Two"),
    "terminal codes": ("\x1b[1;32mGood\x1b[0m \x1b]8;;http://e.org\x07day\x1b[K", "Good day"),
    "struck out": ("At ~~5 pm. Sharp~~ 6, <del>not </del>here", "At 6, here"),
    "struck out in Chinese": ("改到~~周一~~周二", "改到周二"),
    "tildes of tone": ("好的~~明天见~~", "好的明天见"),
    "struck out unclosed": ("It is ~~not far. Go", "It is not far. Go"),
    "item with two marks": ("1.) Rinse\n2.) Boil", "1, Rinse. 2, Boil"),
    "signs of maths": ("|x| = 5, P(A | B), a|b, rate*time, a_{n}",) * 2,
    "stars that are said": ("Dial *82 or *#06# at a 5* hotel",) * 2,
    "emphasis on a number": ("Only *82 people* and *3* cats", "Only 82 people and 3 cats"),
    "ticks in a table": ("| A | ✅ |\n| ❌ | ✔️ |\n| B | ✅ Yes |", "A, ✓. ✗, ✓. B, Yes"),
    "ticks after labels": ("Tea: ✅\n**Milk**: ❌", "Tea: ✓. Milk: ✗"),
    "ticks in a list": ("✅ Pool\n❌ Gym\n❌ No pets", "Pool. ✗ Gym. No pets"),
    "ticks as ornament": ("❌ Oh dear\n✅ Done ✅\nIt failed ❌", "Oh dear. Done. It failed"),
    "ratings": ("Inn: ⭐⭐⭐\nSpa ★★☆ or 4.5⭐\n⭐ Top ⭐", "Inn: ★★★. Spa ★★☆ or 4.5★. Top"),
    "saved on Windows": ("\ufeff# One\r\n\r\n```\r\nx\r\n```\r\n- Two", "One. Two"),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_markup(text, expected):
    for deltas in splits(text):
        assert " ".join(clean(cut(deltas))) == expected


# Marks that could open a silence, and are only spoken of or never close.
STRAY = [
    ("Use <style> to add CSS. Then reload.", "Use style to add CSS. Then reload."),
    ("Put <pre> around it, ending in </pre>. Save.", "Put pre around it, ending in pre. Save."),
    ("<script> loads code. Close it with </script>.", "script loads code. Close it with script."),
    ('Add <script src="a.js"> before that. Go.', "Add script before that. Go."),
    ("It is between <think> and </think> here.", "It is between think and think here."),
    ("Type <think> first. Then wait.", "Type think first. Then wait."),
    ("<think> is a tag. It hides text.", "think is a tag. It hides text."),
    ("**<think>** hides text. End it so.", "think hides text. End it so."),
    ("<think>: hides text. Go.", "think: hides text. Go."),
    ("The tag is: <think>\nThen more.", "The tag is: Then more."),
    ("Tags\n- <think>\n- the rest", "Tags. the rest"),
    ("<Enter> is next. <answer>Yes</answer>", "Enter is next. Yes"),
    ("Use <div> for layout, or <p>. Done.", "Use div for layout, or p. Done."),
    ("使用<style>来添加样式。然后刷新。", "使用style来添加样式。 然后刷新。"),
    ("Start with <!-- in HTML. Then type.", "Start with in HTML. Then type."),
    ("One.\n<!-- Two.\nThree.", "One. Two. Three."),
    ("One.\n<pre>\nx = f(1);\nthen two", "One. then two"),
    ("One.\n~~~\nTwo.", "One. Two."),
    ("~~~ Welcome ~~~\nCome in.", "Welcome. Come in."),
    ("``` opens a block. Try it.", "opens a block. Try it."),
    ("Run:\n```sh\nls -l\nThat lists the files.", "Run: That lists the files."),
    ("[1]: https://e.org is the source. Read it.", "is the source. Read it."),
    ('See <a href="x for more', 'See <a href="x for more'),
]
SILENT = [
    "<think>The user wants tea. I will agree.</think>",
    "<think> the user wants tea. Fine. </think>",
    "<think>\n" + "Let me see. " * 500 + "</think>",
    "<script> var a = 1; </script>",
    "<style>\np { color: red }\n</style>",
    "<pre>Some words. More words.</pre>",
    "<!-- A note. Another. -->",
    "~~~\nSome words. More words.\n~~~\n",
    "```text\n" + "Some words are here.\n" * 300 + "```\n",
    "```\n" + "x = f(1)\nThis is a remark.\ny = g(x, 2) + g(x, 3)\n" * 150 + "```\n",
    "```js title=a.js\nlet a\n```\n",
    "```ls -l```",
]


@pytest.mark.parametrize(("text", "expected"), STRAY)
def test_a_stray_mark_silences_no_prose(text, expected):
    for deltas in splits(text):
        assert " ".join(clean(cut(deltas))) == expected


@pytest.mark.parametrize("mark", ["<style>", "<pre>", "<script>", "<think>", "<!--", "~~~"])
def test_prose_does_not_wait_for_a_mark_in_the_middle_of_it(mark):
    assert len(so_far(f"Use {mark} sparingly here. Then reload. And")) == 2


@pytest.mark.parametrize("mark", ["<pre>", "<!--", "~~~", "```"])
def test_long_prose_after_a_stray_mark_is_read_before_it_ends(mark):
    assert len(so_far(f"{mark}\n" + "This is prose.\n" * 500)) == 499


@pytest.mark.parametrize("silent", SILENT, ids=range(len(SILENT)))
@pytest.mark.parametrize("before", ["", "Hi.\n"])
def test_what_closes_stays_silent(before, silent):
    text = f"{before}{silent} Yes."
    for deltas in ([text], text):
        assert clean(cut(deltas)) == [*before.split(), "Yes."]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"So \(\frac{\text{mass of it, all}}{V}\).", [r"\frac{\text{mass of it, all}}{V}"]),
        ("$$\na_1 * b_1 < |c|, \\\\\n[0, 1]!\n$$", [r"a_1 * b_1 < |c|, \\ [0, 1]!"]),
        (r"\[\begin{cases} p &= 4. \end{cases}\]", [r"\begin{cases} p &= 4. \end{cases}"]),
        (r"\begin{align*} p \\ q \end{align*} ok", [r"\begin{align*} p \\ q \end{align*}"]),
        ("If $2x + 3 = 7$, $E=mc^2$ or $ y = 1 $.", ["2x + 3 = 7", "E=mc^2", "y = 1"]),
        (r"Take \sqrt[3]{\frac{a}{b}} \times 2", [r"\sqrt[3]{\frac{a}{b}}", r"\times"]),
        (r"| $|x|$ | 速度是$\frac{路程}{时间}$ |", ["|x|", r"\frac{路程}{时间}"]),
        (r"It is \(x \le 2 and so it goes", [r"\le"]),
        ("$5/month, or $50 a year. Set $HOME and $PATH. \\[see note\\]", []),
    ],
)
def test_formulas_are_handed_on_whole(text, formulas):
    for deltas in splits(text):
        passages = cut(deltas, urgency=Urgency.STALLED)
        assert [p.clean[d.start : d.end] for p in passages for d in p.directions] == formulas


def test_a_long_formula_is_not_cut():
    formula = "a_1, b^2 + " * 80 + "c"
    assert formula in "|".join(clean(cut([f"So \\[{formula}\\] holds."])))


@pytest.mark.parametrize(
    "opener", ["**", "_", "`", "[", "<b>", "<prosody rate='slow'>", "| ", "> "]
)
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
