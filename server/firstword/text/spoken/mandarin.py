"""Mandarin, in simplified or traditional characters."""

import re

from firstword.text.spoken.cjk.habits import DASH, END, Habits
from firstword.text.spoken.cjk.mixed import language_of
from firstword.text.spoken.language import Language
from firstword.text.spoken.numerals import NUMBER, is_digit_string, spell_out
from firstword.text.spoken.rules import Found, Rules, Said, table

_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")
_YI = 10**8


def _whole(value: int) -> str:
    # CLDR says 兆 for 万亿, and loses the 零 of 一亿零五万.
    high, low = divmod(value, _YI)
    if not high:
        return spell_out(value, "zh")
    rest = re.sub("^十", "一十", _whole(low)) if low else ""
    return f"{_whole(high)}亿{'零' if 0 < low < _YI // 10 else ''}{rest}"


def _cardinal(written: str) -> str:
    whole, _, decimals = written.replace(",", "").partition(".")
    said = whole.translate(_DIGITS) if is_digit_string(whole) else _whole(int(whole or "0"))
    said = re.sub("^二(?=[百万亿])|二(?=千)", "两", said)
    return f"{said}点{decimals.translate(_DIGITS)}" if decimals else said


def _count(written: str) -> str:
    return "两" if written == "2" else _cardinal(written)


def _digits(written: str) -> str:
    return written.translate(_DIGITS).replace("一", "幺")


_BELOW_ZERO = re.compile("零下$")


def _measure(found: Found, amount: str, unit: str, per: str) -> str:
    sign = "负" if found["sign"] else ""
    if unit.endswith("分之"):
        return sign + unit + re.sub("两(?![百千万亿])", "二", amount)
    if sign and unit.endswith("氏度"):
        sign = "" if found.follows(_BELOW_ZERO) else "零下"
    if unit == "百万像素" and found["low"].isdigit() and not found["high"]:
        return f"{_cardinal(found['low'] + '000000')}像素"
    return f"{sign}{amount}{unit}{'每' if per else ''}{per}"


_MEASURE_WORDS = (
    "[个個位名人口只隻条條张張本件台辆輛架艘部套间間家所座栋棟棵朵颗顆粒片块塊根支枝把双雙对對"
    "副份杯瓶碗盒"
    "包袋箱罐桶盘盤勺匙滴次遍趟回场場顿頓天周週岁歲倍种種类類项項门門节節篇首句段封页頁行列层"
    "層排组組批笔筆"
    "款道步圈轮輪局晚夜头頭匹枚幅束串盏盞扇堂处處点點秒元角毛斤克吨噸米里升亩畝磅度成折票例站"
    "集期核档万萬亿億千百多余餘]"
    "|年(?![级級])|小时|小時|分|公[里斤顷升分]|[厘毫纳]米|毫[升克秒安]|平[方米]|立方|"
    "英[里尺寸镑]|[美欧日港]元|星期|[大小汤茶][勺匙杯碗块]|摄氏度"
)
_LANGUAGE = Habits(
    code="zh",
    cardinal=_cardinal,
    digits=_digits,
    count=_count,
    measure=_measure,
    names=table(
        r"""address.=点; address/=斜杠; address-=杠; address_=下划线; address:=冒号; address@ @=at;
        address+ +=加; pause=，; to=到; onwards=; fraction=分之; mixed=又; ratio=比; minus=减;
        negative=负;
        per=每; ×=乘; ÷=除以; ==等于; <=小于; >=大于; ≤=小于等于; ≥=大于等于; ≠=不等于; ≈=约等于;
        ±=正负;
        √=根号; π=派; ∞=无穷大; %=百分号; °=度; °C=摄氏度; °F=华氏度; &=和; and=and; versus=对;
        number=第;
        ^2=的平方; ^3=的立方; ^=的{}次方; rating={score}分，满分{best}; K=千; M=百万; B=十亿;
        ✓=是; ✗=否; star stars={}星; stars_of={}星，满分{}星; \frac={1}分之{0}; ||={}的绝对值;
        \sqrt={0}的{1}次方根; ∛={0}的立方根; \sum=求和; \sum_^=从{}到{}求和,; \int=积分;
        \int_^=从{}到{}积分,; \lim_=当{}时的极限,; approaches=趋近于; →=到; ⇒=所以; !=的阶乘; '=撇;
        \log_=以{}为底的对数; \binom={}选{}; \vec=向量{}; \bar={}拔; ∠=角; △=三角形; ⊥=垂直于;
        ∥=平行于; ∈=属于; ∪=并; ∩=交; \mod=模; …=等等; α=阿尔法; β=贝塔; γ=伽马; θ=西塔; Δ δ=德尔塔;
        λ=兰姆达; μ=缪; σ=西格玛; ω=欧米伽; ρ=柔"""
    ),
    code_cue=re.compile(
        r"(?:[码碼号號]|电话|電話|手机|手機|热线|熱線|专线|客服|[拨撥]打?|致[电電]|打|分机|"
        r"传真|邮编|郵編|区号|"
        r"后四位|房间|房間|航班|车次|QQ|ID|PIN|报警|急救|火警|身份证)"
        r"(?:[是为為:( \n]|就是|如下){0,5}"
        r"(?:[\d-]{3,15} ?(?:或者?|和|、) ?)*$"
    ),
    counter=re.compile(rf" ?(?!点击|分机|行程|对[吧吗]|回复|多谢)(?:{_MEASURE_WORDS})"),
    score_cue=re.compile(
        r"比分|比[赛賽例率]|[战戰]胜|[获取險险]胜|勝|[击擊][败敗]|[赢贏输輸]|[领領]先|落[后後]|"
        r"[战打踢逼]平|不敌|"
        r"负于|惜败|[大完小力]胜|绝杀|逆转|淘汰|比为|比是|以 ?\d+[:-]"
    ),
)
_RULES = Rules()
_TIME_CUE = re.compile(
    r"(?:[上下中]午|[早晚]上|凌晨|傍晚|今[天晚]|明[天晚]|时间[是为]?|\d日|[于在]) ?$"
)
_STARTS = re.compile(r" ?(?:开始|開始|开[赛球场]|举行|进行|准时|结束)")


@_RULES.add(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?(?!\d|:\d)(?: ?([AaPp])\.?[Mm](?![A-Za-z]))?分?")
def _time(found: Found) -> Said:
    hours, minutes, seconds = found[1], found[2], found[3]
    is_score = _LANGUAGE.is_score(found) and not found.follows(_TIME_CUE) and minutes[0] != "0"
    if int(hours) > 24 or (is_score and not found.precedes(_STARTS)):
        return None
    said = {"": "", "a": "上午", "p": "下午"}[found[4].lower()] + f"{_count(str(int(hours)))}点"
    if minutes != "00" or seconds.strip("0"):
        said += f"{_cardinal(minutes) if minutes != '00' else '零'}分"
    return f"{said}{_cardinal(seconds)}秒" if seconds.strip("0") else said


_SPAN_BEFORE = re.compile(
    r"(?:了|有|[约約]|近|距今|[长長]达|超[过過]|已[经經]?|历[经时]|上下|持续|寿命.?) ?$"
)
_SPAN_AFTER = re.compile(r" ?年(?:的?[历歷]史|之久|多|的时间|左右的)")
_YEARS_AGO = re.compile(r" ?年[以之]?前")
_YEAR_AFTER = re.compile(
    rf"(?:(?:{DASH}|[至到和与、/])\d{{2,4}})? ?(?:年|届|屆|[财学]年|赛季|款|版)"
)
_COUNTS = re.compile(rf"(?:{DASH}\d+)? ?(?:{_MEASURE_WORDS}|[A-Za-z°+*×÷=])")


@_RULES.add(rf"[12]\d{{3}}{END}")
def _year(found: Found) -> Said:
    value = int(found[0])
    if found.precedes(_YEAR_AFTER):
        lasts = found.follows(_SPAN_BEFORE) or found.precedes(_YEARS_AGO) or value == 1000
        is_year = value <= 2200 and not (
            found.precedes(_SPAN_AFTER) or (lasts and value % 100 == 0)
        )
    else:
        is_year = 1900 < value < 2100 and value != 2000 and not found.precedes(_COUNTS)
    return found[0].translate(_DIGITS) if is_year else None


@_RULES.add(
    r"\d0(?=[后後](?![，,再就]))|\d\d(?=年\d\d?月)|(?<=\d{4}[-/])\d\d(?=赛季|学年|年)|(?:985|"
    r"211|996)(?=[高大院工、和/])"
)
def _generation(found: Found) -> Said:
    return found[0].translate(_DIGITS).replace("二一一", "二幺幺")


_OCLOCK = re.compile(" ?[点點]")


@_RULES.add(r"0([1-9])(?= ?[月日号號点點时時])")
def _padded(found: Found) -> Said:
    return _count(found[1]) if found.precedes(_OCLOCK) else _cardinal(found[1])


@_RULES.add(r"\d{3,5}(?= ?(?:室|房|号房|號房|次列车|次航班|热线|客服|急救|报警|错误))|1\d\d(?=路)")
def _room(found: Found) -> Said:
    return _digits(found[0])


_CALLED = re.compile(
    r" ?(?:打.?电话|报警|求助|咨询|联系|转人工|发短信|去?电)|(?:或者?|和|、)\d{3,5}打"
)


@_RULES.add(r"(?:1[12]\d|1[02]\d{3}|9[56]\d{3})(?!\d|[.,]\d)")
def _service_number(found: Found) -> Said:
    asked = found.follows(_CONTACT) and not found.precedes(_LANGUAGE.counter)
    return _digits(found[0]) if asked or found.precedes(_CALLED) else None


_CONTACT = re.compile(
    r"(?:联系|咨询|求助|呼叫|[叫找问]|通过|登录|下载|打开|铁路|移动|联通|电信) ?$"
)
_DATE_BEFORE = re.compile(
    r"(?:日期|时间|期限|生日|截止|截至|有效期|定在|定于|安排在|改到|推迟到|预计|将[于在]|[今明后]天|[从自于])"
    r"[是为在到至: ]{0,2}$|\d/\d\d? ?[-~到至] ?$"
)
_PART_OF = re.compile(r" ?(?:的[人学]|[杯勺个处])")
_DATE_AFTER = re.compile(
    r" ?(?:[-~到至]\d\d?/|[号日]|发货|送达|出发|开始|到期|那天|"
    r"\(?(?:周|星期)|[上下]午|晚|当天|起|截止|之?前|\d\d?:)"
)


@_RULES.add(rf"(1[0-2]|0?[1-9])/(3[01]|[12]\d|0?[1-9]){END}")
def _short_date(found: Found) -> Said:
    dated = found.follows(_DATE_BEFORE) or (
        int(found[2]) > 12 and int(found[2]) % 5 and found[2] not in ("16", "24")
    )
    if (
        found.precedes(_DATE_AFTER)
        or found[0][0] == "0"
        or (dated and not found.precedes(_PART_OF))
    ):
        return f"{_whole(int(found[1]))}月{_whole(int(found[2]))}日"
    return None


_LAST_RULES = Rules()
_COUNTED = re.compile(
    rf"(?:(?:{DASH}|[到至或])\d+)? ?(?!年[级級]|分之|期[房工]|两|次方|次元|路|等|"
    rf"季度)(?:{_MEASURE_WORDS})"
)
_FLOOR = re.compile(r"(?:[在于到至下上]|[楼樓栋棟座]|\d[点點时時]) ?$")
_PLACE = re.compile(r" ?(?:[层層排]|分)")
_MINUTES = re.compile(" ?分[钟鐘]")
_AFTER_NAME = re.compile(rf"(?:第(?: ?\d+(?:{DASH}|[到至、和]))? ?|[A-Za-z]-?|星期|[=+×÷*] ?)$")


@_LAST_RULES.add(rf"2{END}")
def _two(found: Found) -> Said:
    names_one = found.follows(_AFTER_NAME) or (
        found.follows(_FLOOR) and found.precedes(_PLACE) and not found.precedes(_MINUTES)
    )
    return "两" if found.precedes(_COUNTED) and not names_one else None


@_LAST_RULES.add(rf"(?<=第){NUMBER}")
def _ordinal(found: Found) -> Said:
    return _cardinal(found[0]).replace("两", "二")


@_LAST_RULES.add(rf"({NUMBER})([kw])(?![A-Za-z])")
def _scaled(found: Found) -> Said:
    return _count(found[1]) + ("万" if found[2] == "w" else "K")


_LAST_RULES.add(rf"{NUMBER}(?<=\.\d0)(?= ?元)")(
    lambda found: _count(found[0].rstrip("0").rstrip("."))
)
_LAST_RULES.say(r"(?<=\d)\+(?![ ]?[\d(a-z])", "多")


def load(language: str, region: str) -> Language:
    return language_of(_LANGUAGE, _RULES, _LAST_RULES, "第{}")
