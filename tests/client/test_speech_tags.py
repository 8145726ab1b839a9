import pytest

from firstword_client.speech_tags import without_tags


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('Wait. <break time="1s"/> Go.', "Wait. Go."),
        ("Wait.<break/>Go[pause:1s].", "Wait. Go."),
        ("It is <SPELL>AB1</SPELL>, <mark name='a b'/>\n<s>yes</s>.", "It is AB1, yes."),
        ("<p>One.</p>\n<p>Two.</p>", "One.\nTwo."),
        ('un<prosody rate="slow">real</prosody>', "unreal"),
        ("Use <style>, <span> or x < 5 [1].", "Use <style>, <span> or x < 5 [1]."),
    ],
)
def test_a_transcript_keeps_all_but_the_speech_tags(text, shown):
    assert without_tags(text).lstrip() == shown
