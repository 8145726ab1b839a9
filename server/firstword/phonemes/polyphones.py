"""What the dictionaries and the model get wrong about Chinese characters with several readings."""

import re
from dataclasses import dataclass
from typing import NamedTuple

# Words that the dictionaries lack, or whose everyday reading they do not put first.
WORDS = {
    "东西": "dong1 xi5",
    "告诉": "gao4 su5",
    "地方": "di4 fang5",
    "大夫": "dai4 fu5",
    "当天": "dang1 tian1",
    "当晚": "dang1 wan3",
    "一场": "yi1 chang3",
    "标识": "biao1 shi2",
    "倒数": "dao4 shu3",
    "不予": "bu4 yu3",
    "调配": "tiao2 pei4",
    "粒子": "li4 zi3",
    "总长": "zong3 chang2",
    "高教": "gao1 jiao4",
    "何为": "he2 wei2",
}

# Pairs that the dictionaries know as a rare word, but that are nearly always two common ones.
_SELDOM = """
都会 重装 一行 三行 到了 中的 得了 不了 大都 着了 都行 得很 还要
长得 为的 多行 多重 美的 端的 一通 咱家 下得 中了 落在 上头 引着 得来
"""
SELDOM_WORDS = frozenset(_SELDOM.split())


def _readings(pairs: str) -> dict[str, str]:
    return {pair[0]: pair[1:] for pair in pairs.split()}


# A character's reading outside any known word, where the model, which read Wikipedia, is wrong.
_ALONE = _readings(
    "谁shei2 嗯en4 哦o4 没mei2 啦la5 呗bei5 哇wa5 唉ai1 呀ya5 吧ba5 "
    "吗ma5 呢ne5 嘛ma5 一yi1 不bu4 得de5"
)
# Its reading as a word of its own in conversation, which is mostly a verb's.
_SPOKEN = _readings(
    "铺pu1 背bei1 挑tiao1 倒dao4 盛cheng2 塞sai1 弹tan2 哄hong3 钉ding4 应ying1 "
    "教jiao1 调tiao2 撒sa3 泡pao4 磨mo2 藏cang2 闷men1 扇shan1 蒙meng2 脏zang1 "
    "划hua2 粘zhan1 劲jin4 差cha4 切qie1 量liang2 待dai1 系ji4 处chu3 削xiao1 "
    "炸zha2 拧ning3 折zhe2 卷juan3 挣zheng4 缝feng2 扛kang2 称cheng1 累lei4 咽yan4 "
    "弄nong4 薄bao2 抹mo3 扫sao3 钻zuan1 夹jia1 涨zhang3 露lou4 吓xia4 扎zha1 "
    "晃huang4 乐le4 传chuan2 圈quan1 冲chong1 担dan1 长chang2 曲qu3 搁ge1 "
    "刨pao2 掺chan1 揣chuai1 剥bao1 熬ao2 舍she3 尽jin3 漂piao1 咳ke2 数shu3 "
    "嚼jiao2 扒ba1 捋lv3 混hun4 壳ke2"
)
_IN_FOREIGN_NAMES = _readings("塞sai4 佛fo2 勒le4 什shi2 切qie1")
_SURNAMES = _readings(
    "曾zeng1 肖xiao1 单shan4 解xie4 仇qiu2 区ou1 查zha1 朴piao2 任ren2 华hua4 "
    "盖ge3 乐yue4 缪miao4 覃qin2 翟zhai2 燕yan1 纪ji3 宁ning4 卜bu3 曲qu1 "
    "应ying1 葛ge3 沈shen3"
)


class Tags(NamedTuple):
    """jieba's, for the words that touch a character and for its own, if that is long."""

    before: str
    own: str
    after: str


@dataclass(frozen=True, slots=True)
class Rule:
    """A reading, with patterns for the text on each side and jieba's tags for the words there."""

    reading: str
    before: str = ""
    after: str = ""
    tag_before: str = ""
    tag_after: str = ""

    def holds(self, before: str, after: str, tags: Tags) -> bool:
        return bool(
            re.search(f"(?:{self.before})$", before)
            and re.match(self.after, after)
            and re.match(self.tag_before, tags.before)
            and re.match(self.tag_after, tags.after)
        )


_COUNT = r"[\d一二两三四五六七八九十百千万几每这那哪半]"
_PERSON = "[我你您他她它咱]们?"
_END = r"[了啦吗吧呢的啊]?(?:\W|$)"
_DEGREE = "[很太最更真好较挺越多么样不]|非常|特别|比较|有点"

# For a character outside any known word. The first rule that holds gives its reading.
RULES = {
    "还": (
        Rule("huan2", after=f"[给清钱款债书车贷回完掉]|{_END}|了|{_PERSON}|信用卡|[房车]贷|花呗"),
        Rule(
            "huan2",
            before="[已未应需待借归偿]|按时|提前|每月|分期|记得",
            after="(?![有是要没在能会可不需])",
        ),
    ),
    "行": (
        Rule("xing2", before="这样|那样"),
        Rule(
            "hang2", before=f"{_COUNT}|[多首末本该各某此空换逐按整跨同支分总央建工农招交]|[上下]一"
        ),
        Rule("hang2", after="[号数首尾距高列内间]|[和与]列|代码"),
    ),
    "长": (
        Rule("chang2", before=f"(?:{_DEGREE})(?<![不好])"),
        Rule("zhang3", after="[得出高大胖成满着痘草肉牙在]|了(?![一两几点])|不[大高出]|什么样"),
        Rule(
            "zhang3",
            before="[部局处科校院厂店村镇县市省州班组队社会所站船机馆首家排连营团师军旅]|检察|董事|秘书",
        ),
    ),
    "重": (
        Rule("zhong4", before=_DEGREE),
        Rule(
            "chong2", after="[输试启装做写发来拨连置设播放读说选填录建算考排开登传命订买下跑看听]"
        ),
    ),
    "得": (
        Rule(
            "de2",
            after="[了到过第奖分病]|[冠亚]军|感冒",
            tag_before="(?![va])",
            before=r"^|[^跑走看听说做想买吃来受]",
        ),
        Rule(
            "dei3",
            before=rf"{_PERSON}|[就还也都总可先又这那]|可能|必须|恐怕|至少|^|\W",
            after=r"\w",
        ),
        Rule("dei3", tag_before="[tn]", tag_after="[vp]"),
    ),
    "地": (
        Rule("di4", before=f"{_COUNT}|[的在到满扫拖种块片此该各本异两]"),
        Rule("de5", after=r"\w", tag_before="[adzilbo]"),
        Rule("de5", before=r"(\w)\1", after=r"\w"),
        Rule("de5", after=r"\w", tag_before="[vn](?!s)", tag_after="[vp]"),
    ),
    "为": (
        Rule("wei4", after=f"{_PERSON}|[了此何啥]|什么|大家|纪念|避免|防止|确保|方便"),
        Rule("wei2", after=r"[\d零一二两三四五六七八九十百千负空准主止例：:]|\s*[A-Za-z]"),
        Rule(
            "wei2",
            before="[称设改变转换分视选评定译较极最更尤颇名列升降均约化结实应题聘]|[设重]置|调整|翻译|命名",
        ),
    ),
    "只": (
        Rule("zhi3", after="[是有要能会需想好]"),
        Rule("zhi1", before=_COUNT),
    ),
    "了": (Rule("liao3", before=r"\w[不得](?<![舍记觉懂获取赢晓]得)(?<![我就那]不)"),),
    "着": (Rule("zhao2", before="[睡点猜]|[睡找够买见用摸][不得]"),),
    "种": (
        Rule("zhong3", before=f"{_COUNT}|[各某多此]"),
        Rule("zhong4", after="[树花菜地田草下在了着过满]|[一几]?[些棵点]"),
    ),
    "干": (
        Rule("gan4", after="[什啥嘛吗活完得点些]"),
        Rule("gan1", before=f"(?:{_DEGREE})|[晒擦吹晾烘沥拧烤炒收变风]"),
        Rule("gan1", after="[毛布辣香果货皮发]"),
    ),
    "调": (Rule("diao4", before="[A-G大小升降跑被]"), Rule("diao4", after="[用取走任往派]")),
    "倒": (
        Rule("dao3", before="[摔跌推撞打病晕绊吹压放树墙房]"),
        Rule("dao3", after=f"[下塌闭]|在地|时差|了{_END}"),
    ),
    "空": (Rule("kong4", before="[有没抽]"), Rule("kong4", after="[出位]|[一两][格行]")),
    "假": (Rule("jia4", before="[请放休年病事婚产天个]", after=r"(?![的话货])"),),
    "背": (Rule("bei4", after="[诵熟下单课古台]|一[遍首]"), Rule("bei4", before="[的后手椅]")),
    "转": (Rule("zhuan4", after=r"[了一两三几]*圈|转|来转去|得[很太真]?[快慢]"),),
    "觉": (Rule("jiao4", before=r"睡\w{0,3}|[一午补]"),),
    "中": (
        Rule("zhong4", after=r"了|过?[大头]?[奖毒弹枪标暑]"),
        Rule("zhong4", before="[猜击射打选]"),
    ),
    "落": (Rule("la4", after="在[家车]|下(?:东西|什么|了?[课功])"),),
    "炸": (Rule("zha4", after=f"[毁死伤开]|{_END}"),),
    "粘": (Rule("nian2", before=_DEGREE),),
    "数": (
        Rule("shu4", before=r"[^请来再先始一我你他她\W]"),
        Rule("shu4", after="[十百千万年月日天次个名位]"),
    ),
    "处": (Rule("chu4", before=_COUNT),),
    "卷": (Rule("juan4", before=_COUNT),),
    "率": (Rule("shuai4", after="[部军兵队团众师]"),),
    "缝": (Rule("feng4", before="[门条道裂墙窗个]"),),
    "发": (Rule("fa4", before="[长短卷直白黑金染脱掉护洗]"),),
}
RULES["著"] = (  # Traditional text has it for 着 too.
    Rule("zhu4", after="[有书作名述称录于]"),
    *RULES["着"],
    Rule("zhe5", before="(?<![所编合原专巨名论撰译])", tag_before="v"),
)
_CONTEXT = 8
_NAME_TAGS = ("nr", "ns")
# 得 between a verb and its result, where the dictionaries see 得到 or 得出.
_PARTICLE_DE = re.compile("(?<=[看听找买做收拿办吃用说写睡跑走赶])得")
_SURNAME = re.compile(
    "(?<=姓)(?<!百姓).|.(?=先生|女士|小姐|[老律]师|医生|教授|经理|同学|师傅|主任|阿姨|博士|警官)"
)
_CONVERSATION = re.compile(
    "我(?!国)|[你您咱吧吗呢啊呀]|^(?:[请把]|别(?![名称])|先(?![后生])|再(?![次度]))|一下|有点|太.+了"
)
_SHORT_AND_PLAIN = re.compile("[^于其该之等及与由以为年亦即或属·、《（0-9]{,10}")
_AS_VERB = re.compile(
    ".(?:[了着好进住个点些]|[一两几][个点下杯碗把]|[起出上下][来去])|(?<=[他她它很别没真])(?<!其他)"
)


def despite_dictionaries(text: str, place: int, tags: Tags) -> str:
    if _PARTICLE_DE.match(text, place):
        return "de5"
    return _IN_FOREIGN_NAMES.get(text[place], "") if tags.own.startswith(_NAME_TAGS) else ""


def by_context(clause: str, place: int, tags: Tags) -> str:
    """Empty where the model knows best."""
    character = clause[place]
    if character in _SURNAMES and _SURNAME.match(clause, place):
        return _SURNAMES[character]
    before = clause[max(0, place - _CONTEXT) : place]
    after = clause[place + 1 : place + 1 + _CONTEXT]
    for rule in RULES.get(character, ()):
        if rule.holds(before, after, tags):
            return rule.reading
    if character in _SPOKEN:
        # At the end of a clause it is more likely a noun, and beside a name, part of the name.
        brief = after[:1].isalnum() and _SHORT_AND_PLAIN.fullmatch(clause)
        near_name = any(tag.startswith(_NAME_TAGS) for tag in tags)
        spoken = (brief or _CONVERSATION.search(clause)) and not near_name
        if spoken or _AS_VERB.match(clause, place):
            return _SPOKEN[character]
    return _ALONE.get(character, "")
