import pytest

from firstword.languages import foreign_language


@pytest.mark.parametrize(
    ("text", "language", "needed"),
    [
        ("Plain words.", "zh", None),
        ("Zoë met Dvořák — 5 € 😀 ™ nº 1", "en-US", None),
        ("2π, 5 μm, 3 µs, 10 kΩ, Δx, αβ", "en-US", None),
        ("Καλημέρα", "en", "el"),
        ("Καλημέρα", "el-GR", None),
        ("It is 你好 in Chinese.", "en-US", "zh"),
        ("東京都内の天気", "en", "ja"),
        ("東京都内の天気", "zh-CN", "ja"),
        ("東京", "ja_JP", None),
        ("ｺﾝﾆﾁﾊ", "en", "ja"),
        ("用 iPhone 打电话。", "ZH-Hant", None),
        ("안녕하세요", "ja", "ko"),
        ("Привет", "en", "ru"),
        ("Привіт", "en", "uk"),
        ("Привет", "uk-UA", None),
        ("مرحبا", "en", "ar"),
        ("چطوری", "en", "fa"),
        ("שלום", "en", "he"),
        ("नमस्ते", "en", "hi"),
        ("สวัสดี", "hi", "th"),
        ("Yes。", "en", None),
    ],
)
def test_foreign_language(text, language, needed):
    assert foreign_language(text, language) == needed
