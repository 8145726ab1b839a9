"""`serve --config`: flags from a file, and what is said of a mistake in it."""

import pytest
from click.testing import CliRunner

from firstword.cli import main
from firstword.config_file import ConfigFile
from firstword.core.presets import Preset
from firstword.errors import FirstwordError
from firstword.preset_tables import read_presets
from firstword.text.lexicon import Entry
from firstword.text.segments import Ending


@pytest.fixture
def config(tmp_path):
    return tmp_path / "firstword.toml"


@pytest.fixture
def parse(config, monkeypatch):
    """What `serve` would be given, or its error."""

    def run(source, *flags, **env):
        given = {}
        config.write_bytes(source if isinstance(source, bytes) else source.encode())
        monkeypatch.setattr("firstword.cli.serve.command.callback", given.update)
        result = CliRunner().invoke(main, ["serve", *flags, "--config", config], env=env)
        return result.output if result.exit_code else given

    return run


def test_flags_beat_variables_which_beat_the_file(parse):
    source = 'speed = 1.1\ncache_mb = 1\nrate-limit = 1\nzeroconf = true\nspeaker = 5\nvoice = "a"'
    given = parse(source, "--speed=3", FIRSTWORD_SPEED="2", FIRSTWORD_CACHE_MB="2")
    expected = {"speed": 3, "cache_mb": 2, "rate_limit": 1, "zeroconf": True, "speaker": "5"}
    assert given.items() >= (expected | {"voices": ("a",), "drain_seconds": 20}).items()
    assert parse(source, "--voice=b", FIRSTWORD_ZEROCONF="0").items() >= {
        ("voices", ("b",)),
        ("zeroconf", False),
    }


def test_paths_are_from_the_files_folder_and_it_may_come_from_windows(parse, tmp_path):
    (tmp_path / "names.txt").touch()
    lines = ['lexicon = "names.txt"', "", 'voice = ["heart", "mine.onnx", "./all"]', ""]
    given = parse("\r\n".join(lines).encode("utf-8-sig"))
    assert given["lexicon"] == tmp_path / "names.txt"
    assert given["voices"] == ("heart", f"{tmp_path}/mine.onnx", f"{tmp_path}/all")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ('wyomming = "x"', "line 3: `wyomming` is not a setting: did you mean `wyoming`?"),
        ('voices = ["a"]', "did you mean `voice`?"),
        ("[preset.nova]", "line 3: `preset` is not a setting: did you mean `presets`?"),
        ('precision = "exakt"', "line 3: `precision` is not a choice: did you mean `exact`?"),
        ("speed = 9", "line 3: `speed` is wrong: 9.0 is not in the range 0.25<=x<=4.0"),
        ("speed = nan", "line 3: `speed` is wrong"),
        ("speed = true", "line 3: `speed` is wrong"),
        ("cache-mb = 1.5", "line 3: `cache-mb` is wrong"),
        ("rate_limit = 2", "line 3: `rate_limit` is given twice"),
        ("http = 8000", "line 3: `http` is not text"),
        ('http = ["a", "b"]', "line 3: `http` is not text"),
        ("voice = []", "line 3: `voice` is empty"),
        ('zeroconf = "no"', "line 3: `zeroconf` must be true or false"),
        ('lexicon = "absent.txt"', "line 3: `lexicon` is wrong: File"),
        ('token = "hunter2"', "line 3: `token` is kept out of files"),
        ("voice = hunter2", "is not TOML: Invalid value (at line 3, column 9)"),
    ],
)
def test_a_wrong_flag_is_told_by_its_place(parse, config, line, says):
    error = parse(f"# wyomming, speed and the rest\nrate-limit = 1\n{line}\n")
    assert f"{config}" in error
    assert says in error
    assert "hunter2" not in error


def test_a_file_in_another_encoding_is_told_by_line(parse):
    assert "line 2, is not UTF-8" in parse('speed = 1\nspeaker = "Zoë"'.encode("cp1252"))


def test_presets_have_every_setting(config, tmp_path):
    (tmp_path / "names.txt").write_text("nginx = engine ex\n")
    config.write_text("""
        [presets.nova]
        voice = "mine.onnx"
        speaker = 3
        speed = 1.25
        pitch-semitones = -2
        volume = 0.5
        variation = 0
        pauses = { clause_seconds = 0.1, paragraph_seconds = 1 }
        lexicon = "names.txt"

        [presets."Front desk".lexicon]
        "Mr. Ng" = "Mister Ing"
        Zoe = "/zˈoʊi/"
    """)
    pauses = {Ending.CLAUSE: 0.1, Ending.PARAGRAPH: 1}
    nginx = (Entry("nginx", "engine ex"),)
    assert read_presets(ConfigFile(config)) == [
        Preset("nova", f"{tmp_path}/mine.onnx", "3", 1.25, -2, 0.5, 0, pauses, nginx),
        Preset("Front desk", lexicon=(Entry("Mr. Ng", "Mister Ing"), Entry("Zoe", "", "zˈoʊi"))),
    ]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("speed = 0", "line 4: `presets.b.speed` must be a number from 0.25 to 4"),
        ('speed = "1"', "line 4: `presets.b.speed` must be a number"),
        ("pitch = 1", "`presets.b.pitch` is not a setting: did you mean `pitch_semitones`?"),
        ("pauses.sentence = 1", "line 4: `presets.b.pauses.sentence` is not a setting: did you"),
        ("pauses = 1", "line 4: `presets.b.pauses` is not a table"),
        ('lexicon = { a = "/b" }', "line 4: `presets.b.lexicon.a` is not an entry"),
        ('lexicon = "absent.txt"', "line 4: `presets.b.lexicon` names"),
        ('lexicon = "bad.txt"', "bad.txt: Lexicon line 2 "),
    ],
)
def test_a_wrong_preset_is_told_by_its_place(config, tmp_path, line, says):
    (tmp_path / "bad.txt").write_text("a = b\nprivate words\n")
    config.write_text(f"[presets.a]\nspeed = 1\n[presets.b]\n{line}\n")
    with pytest.raises(FirstwordError) as caught:
        read_presets(ConfigFile(config))
    assert says in str(caught.value)
    assert "private" not in str(caught.value)
