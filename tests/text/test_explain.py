import json

from click.testing import CliRunner

from firstword.cli import main


def explain(*arguments, stdin=None):
    return CliRunner().invoke(main, ["explain", *arguments], input=stdin)


def segments(*arguments, stdin=None):
    result = explain("--json", *arguments, stdin=stdin)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_gives_offsets_and_readings():
    assert segments("Yes, **3** cats.") == [
        {"text_start": 0, "text_end": 5, "spoken_form": "Yes,"},
        {"text_start": 5, "text_end": 16, "spoken_form": "three cats."},
    ]


def test_standard_input_is_counted_as_sent():
    assert [found["text_end"] for found in segments(stdin="Café\r\nTwo".encode())] == [6, 9]


def test_nothing_to_say_prints_no_segment():
    assert segments("🎉 <think>hm") == segments("") == []


def test_the_table_shows_text_and_reading():
    output = explain("It is **$2**.").output
    assert "**$2**" in output
    assert "It is two dollars." in output


def test_language_and_plain():
    assert segments("--language", "zh-CN", "有3只猫。")[0]["spoken_form"] == "有三只猫。"
    assert "secret" in segments("--plain", "<think>secret</think>")[0]["spoken_form"]


def test_a_lexicon_as_saved_on_windows(tmp_path):
    path = tmp_path / "names.txt"
    path.write_bytes("\ufeffNGINX = engine ex\r\n\r\n".encode())
    assert segments("--lexicon", str(path), "Use nginx.")[0]["spoken_form"] == "Use engine ex."


def test_input_that_is_not_utf8_is_refused():
    result = explain(stdin=b"caf\xe9")
    assert result.exit_code == 1
    assert "convert it to UTF-8" in result.output


def phonemes(text, *arguments):
    found = segments("--phonemes", *arguments, text)
    return {text[w["text_start"] : w["text_end"]]: w["phonemes"] for s in found for w in s["words"]}


def test_phonemes_are_ordinary_ipa_as_the_voice_gets_them():
    assert phonemes("go 12") == {"go": "ɡˌoʊ", "12": "twˈɛlv"}
    assert phonemes("go", "--voice", "emma") == phonemes("go", "--language", "en-GB")
    assert phonemes("go", "--voice", "bm_george") == {"go": "ɡˌəʊ"}
    assert phonemes("Buch", "--language", "de") == {"Buch": "bˈuːx"}
    assert "/twˈɛlv/" in explain("--phonemes", "12").output


def test_mandarin_is_pinyin_as_it_is_spoken():
    assert list(phonemes("你好，21", "--language", "zh").values()) == [
        "ni2",
        "hao3",
        "er4 shi2 yi1",
    ]


def test_tags_show_their_effects():
    text = 'Go <prosody rate="50%">on now</prosody><mark name="m"/><break time="2s"/>'
    text += '<voice name="emma">Yes.</voice><lang xml:lang="de">3</lang><break time="soon"/>'
    first, second, *rest = segments(text)
    (slow,) = first["prosody"]
    assert (text[slow["text_start"] : slow["text_end"]], slow["rate"]) == ("on now", 0.5)
    assert (first["pause_ms"], first["marks"][0]["name"]) == (2000, "m")
    assert second["voice"] == "emma"
    assert rest[0]["language"] == "de"
    assert "break" in rest[-1]["tag_problems"][0]["reason"]
    assert "pause: 2000 ms" in explain(text).output


def test_what_would_be_skipped_is_shown():
    text = "Moscow (Москва) is big."
    (skipped,) = (each for found in segments(text) for each in found.get("skipped", ()))
    assert text[skipped["text_start"] : skipped["text_end"]] == "Москва"
    assert "skipped: 'Москва'" in explain(text).output
