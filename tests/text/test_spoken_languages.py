"""Every language that Piper has a voice for, as far as espeak-ng's phonemes."""

import subprocess
import sys

import pytest

from firstword.phonemes import espeak
from firstword.text.segments import Passage
from firstword.text.spoken import speak
from firstword.text.spoken.rules import words

PIPER_LANGUAGES = words(
    """af_ZA ar_JO bg_BG bn_BD ca_ES cs_CZ cy_GB da_DK de_DE el_GR en_GB en_US es_AR es_ES es_MX
    et_EE eu_ES fa_IR fi_FI fr_FR gu_IN he_IL hi_IN hu_HU hy_AM id_ID is_IS it_IT ja_JP ka_GE kk_KZ
    kn_IN ko_KR ku_TR lb_LU lt_LT lv_LV ml_IN mr_IN ne_NP nl_BE nl_NL no_NO pl_PL pt_BR pt_PT ro_RO
    ru_RU si_LK sk_SK sl_SI sq_AL sr_RS sv_SE sw_CD ta_IN te_IN th_TH tr_TR uk_UA ur_PK uz_UZ vi_VN
    zh_CN"""
)


def said(text, language):
    return speak(Passage.whole(text), language).spoken_form


def sounds(text, language):
    spoken = said(text, language)
    if language[:2] in ("zh", "ja"):  # Their phonemisers read each character.
        return spoken
    return "".join(filter(str.isalpha, espeak.read(espeak.voice_for(language), spoken)))


@pytest.mark.parametrize("language", PIPER_LANGUAGES)
def test_no_sign_or_decimal_mark_is_lost(language, caplog):
    for amount in ("7", "7.5", "7 °C", "7%", "7 €"):
        for sign in "-−":
            assert not set(said(sign + amount, language)) & set("−.")
            assert len(sounds(sign + amount, language)) > len(sounds(amount, language))
    assert len(sounds("7.5", language)) > len(sounds("7 5", language).replace(" ", ""))
    if language[:2] not in ("en", "zh", "ja"):
        assert said("7,5", language) == said("7.5", language)
    assert not caplog.records


@pytest.mark.parametrize("language", PIPER_LANGUAGES)
def test_measures_money_times_and_dates_become_words(language, caplog):
    spoken = said("3 km, 12 €, 5-8 kg, 14:05, 2027-03-08", language)
    assert not set(spoken) & set("€:")
    assert "03" not in spoken
    assert not caplog.records


@pytest.mark.parametrize(
    ("language", "written", "plain"),
    [
        ("de", "1.234", "1234"),
        ("de", "1,234.5", "1234,5"),
        ("de", "0.125", "0,125"),
        ("de-CH", "1'234.5", "1234,5"),
        ("fr", "1\u202f234,5", "1234.5"),
        ("ru", "1.234", "1,234"),
        ("es-MX", "1,234", "1234"),
        ("hi", "12,34,567", "1234567"),
        ("fa", "۷٫۵", "7.5"),
    ],
)
def test_a_mark_groups_thousands_only_where_the_language_does_so(language, written, plain):
    assert said(written, language) == said(plain, language)


def test_a_language_is_loaded_only_when_it_is_read():
    code = (
        "import sys; from firstword.text.spoken import warm; warm('en-US')\n"
        "assert 'babel' not in sys.modules\n"
        "warm('de-DE'); import babel.localedata as data\n"
        "assert set(data._cache) <= {'root', 'de', 'de_DE'}, set(data._cache)\n"
        "assert not any(name.endswith(('french', 'mandarin')) for name in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
