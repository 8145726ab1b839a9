"""Japanese. Numbers become kanji, from which the phonemiser works out each counter's sound."""

import re

from firstword.text.spoken.cjk.habits import END, Habits
from firstword.text.spoken.cjk.mixed import language_of
from firstword.text.spoken.language import Language
from firstword.text.spoken.numerals import is_digit_string, spell_out
from firstword.text.spoken.rules import Found, Rules, Said, table, words

_KANJI = str.maketrans("0123456789", "零一二三四五六七八九")
_KANA = words("ゼロ イチ ニー サン ヨン ゴー ロク ナナ ハチ キュウ")


def _digits(written: str) -> str:
    return "".join(_KANA[int(digit)] for digit in written)


def _cardinal(written: str) -> str:
    whole, _, decimals = written.replace(",", "").partition(".")
    if is_digit_string(whole):
        said = _digits(whole)
    else:
        said = spell_out(int(whole or "0"), "ja").replace("〇", "零")
        said = re.sub("(?<=[万億兆])千|^千(?=[万億兆])", "一千", said)  # CLDR leaves out the 一.
    if decimals:
        return f"{said}点{decimals.translate(_KANJI)}"
    return "ゼロ" if said == "零" else said


_SPEEDS = table("時間=時速; 分=分速; 秒=秒速")
_SPEED_BEFORE = re.compile("[時分秒風]速[はが約 ]{0,2}$")


def _measure(found: Found, amount: str, unit: str, per: str) -> str:
    said = f"{'マイナス' if found['sign'] else ''}{amount}{unit}"
    if found["unit"] == "°F":
        return f"華氏{said}"
    if per in _SPEEDS and unit.endswith("メートル"):
        return said if found.follows(_SPEED_BEFORE) else _SPEEDS[per] + said
    return f"{said}毎{per.removesuffix('間')}" if per else said


_LANGUAGE = Habits(
    code="ja",
    cardinal=_cardinal,
    digits=_digits,
    count=_cardinal,
    measure=_measure,
    names=table(
        r"""address.=ドット; address/=スラッシュ; address-=ハイフン; address_=アンダーバー;
        address:=コロン; address@ @=アット; address+ +=プラス; pause=、; to onwards=から;
        fraction=分の; mixed=と; ratio versus=対; minus negative=マイナス; per=毎; ×=かける; ÷=わる;
        ==イコール; <=小なり; >=大なり; ≤=小なりイコール; ≥=大なりイコール; ≠=ノットイコール;
        ≈=およそ; ±=プラスマイナス; √=ルート; π=パイ; ∞=無限大; %=パーセント; ° °C °F=度;
        & and=アンド; number=ナンバー; ^=の{}乗; rating={best}点中{score}; K=千; M=ミリオン;
        B=ビリオン; ✓=まる; ✗=ばつ; star stars=星{}; stars_of={1}点中{0}; \frac={1}分の{0};
        ||={}の絶対値; \sqrt={0}の{1}乗根; \sum=シグマ; \sum_^=シグマ,{}から{}まで,;
        \int=インテグラル; \int_^=インテグラル,{}から{}まで,; \lim_=リミット,{},; →=から;
        approaches=が近づく先は; ⇒=よって; !=の階乗; '=ダッシュ; \log=ログ; \log_=ログ{}の;
        \sin=サイン; \cos=コサイン; \tan=タンジェント; \binom={}シー{}; \vec=ベクトル{};
        \bar={}バー; ∠=角; △=三角形; ⊥=垂直; ∥=平行; α=アルファ; β=ベータ; γ=ガンマ; θ=シータ;
        Δ δ=デルタ; λ=ラムダ; μ=ミュー; σ=シグマ; ω=オメガ; ρ=ロー"""
    ),
    code_cue=re.compile(
        r"(?:番号|コード|電話|内線|ダイヤル|パスワード|〒|下\d桁|TEL|FAX|ID|PIN)"
        r"[はがを:、 \n]{0,5}$"
    ),
    counter=re.compile(
        r" ?(?:[円人名個件本枚台回年月日時分秒歳才点倍万億度階冊匹杯泊]|キロ|メートル|グラム|"
        r"ドル|ページ)"
    ),
    score_cue=re.compile(r"スコア|[勝敗]|負け|比率?|割合|引き分け|リード|下し|破り"),
)
_RULES = Rules()
_RESULT = re.compile("で(?:勝|負|敗)|の(?:比|割合)")


@_RULES.add(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?(?!\d|:\d)(?: ?([AaPp])\.?[Mm](?![A-Za-z]))?")
def _time(found: Found) -> Said:
    hours, minutes, seconds = int(found[1]), int(found[2]), int(found[3] or "0")
    if hours > 29 or (found[2][0] != "0" and found.precedes(_RESULT)):  # Broadcasts end at 26:00.
        return None
    said = {"": "", "a": "午前", "p": "午後"}[found[4].lower()]
    said += f"{_cardinal(str(hours)) if hours else '零'}時"
    return said + "".join(_cardinal(str(n)) + u for n, u in ((minutes, "分"), (seconds, "秒")) if n)


_DATE_AFTER = re.compile(r" ?(?:\([月火水木金土日祝]|まで|から|[~-]\d\d?/|\d\d?:|に(?![減増縮な]))")
_DATE_BEFORE = re.compile(
    r"(?:(?:締め?切り?|期限|日程|日付|予定|日)[はが: ]{1,2}|/\d\d?(?:\(.\))?(?:[~-]|から))$"
)


@_RULES.add(rf"(1[0-2]|0?[1-9])/(3[01]|[12]\d|0?[1-9]){END}")
def _short_date(found: Found) -> Said:
    month, day = int(found[1]), int(found[2])
    if month >= day or day > 10 or found.precedes(_DATE_AFTER) or found.follows(_DATE_BEFORE):
        return f"{_cardinal(str(month))}月{_cardinal(str(day))}日"
    return None


_RULES.add(r"(?<=[\d日])\(([月火水木金土日])\)")(lambda found: f"{found[1]}曜日")
_RULES.add(r"0(\d)(?=[月日時分秒])")(lambda found: found[1].translate(_KANJI))
_RULES.say(r"0(?=時)", "零")
_RULES.say(r"1,?000(?=[万億兆])", "一千")
_RULES.add(r"\d{1,2}0\d(?=号室)")(lambda found: _digits(found[0]))
_RULES.say(r"(?<!番号)(?<!番号は)〒", "郵便番号")


@_RULES.add(r"\d{1,2}(?:-\d{1,3}){2}(?![\d-])|(?<=丁目)\d+-\d+")
def _street_number(found: Found) -> Said:
    return "の".join(map(_cardinal, found[0].split("-")))


@_RULES.add(rf"\d{{3}}-\d{{4}}(?<!00){END}|\d{{3}}-0\d{{3}}{END}")
def _postcode(found: Found) -> Said:
    return "、".join(map(_digits, found[0].split("-")))


def load(language: str, region: str) -> Language:
    return language_of(_LANGUAGE, _RULES, Rules(), "{}番目")
