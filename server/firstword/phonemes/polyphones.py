"""What the dictionaries leave open about Chinese characters with several readings."""

import re
from dataclasses import dataclass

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
长得 为的 多行 多重 美的 端的 一通 咱家 上头 引着 得来
"""
SELDOM_WORDS = frozenset(_SELDOM.split())

# A character's reading outside any known word, where that is not its commonest overall.
ALONE = {
    "长": "chang2",
    "得": "de5",
    "教": "jiao1",
    "调": "tiao2",
    "弹": "tan2",
    "切": "qie1",
    "似": "si4",
    "曲": "qu3",
    "谁": "shei2",
    "著": "zhe5",
    "嗯": "en4",
    "哦": "o4",
}


@dataclass(frozen=True, slots=True)
class Rule:
    """A reading, with patterns for the text on each side and jieba's tags for the words there."""

    reading: str
    before: str = ""
    after: str = ""
    tag_before: str = ""
    tag_after: str = ""

    def holds(self, before: str, after: str, tag_before: str, tag_after: str) -> bool:
        return bool(
            re.search(f"(?:{self.before})$", before)
            and re.match(self.after, after)
            and re.match(self.tag_before, tag_before)
            and re.match(self.tag_after, tag_after)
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
        Rule("xing2", before="这样|那样|[也都就还不才]"),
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
        Rule("chong2", after="[试启装做写发来拨连置设播放读说选填录建算考排开登传命订买下跑看听]"),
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
        Rule("wei4", after=f"{_PERSON}|[了此何啥]|什么|大家"),
        Rule("wei2", after=r"[\d零一二两三四五六七八九十百千负空准主止例：:]|\s*[A-Za-z]"),
        Rule(
            "wei2",
            before="[称设改变转换分视选评定译较极最更尤颇名列升降均约化结实应题聘]|[设重]置|调整|翻译|命名",
        ),
        Rule(
            "wei2", before=r"以\w+|(?:温度|气温|价格|金额|余额|时间|结果|地址|号码|密码|状态|天气)"
        ),
    ),
    "只": (
        Rule("zhi3", after="[是有要能会需想好]"),
        Rule("zhi1", before=_COUNT),
    ),
    "了": (Rule("liao3", before=r"\w[不得](?<![舍记觉懂获取赢晓]得)(?<![我就那]不)"),),
    "着": (
        Rule("zhao2", before="[睡点猜]|[睡找够买见用摸][不得]"),
        Rule("zhao2", after="[火凉迷]"),
    ),
    "种": (
        Rule("zhong3", before=f"{_COUNT}|[各某多此]"),
        Rule("zhong4", after="[树花菜地田草下在了着过满]|[一几]?[些棵点]"),
    ),
    "数": (
        Rule("shu3", after="[到一了不]|[羊钱星]", before=rf"{_PERSON}|[请来再先始一]|^|\W"),
        Rule("shu3", before="数[一了]"),
    ),
    "干": (
        Rule("gan4", after="[什啥嘛吗活完得]"),
        Rule("gan1", before=f"(?:{_DEGREE})|[晒擦吹晾烘沥拧烤炒收变风]"),
        Rule("gan1", after="[毛布辣香果货皮发]"),
    ),
    "调": (Rule("diao4", before="[A-G大小升降跑声音曲语]"), Rule("diao4", after="[用取走任往派]")),
    "倒": (
        Rule("dao3", before="[摔跌推撞打病晕绊吹压放]"),
        Rule("dao3", after="[下塌闭]|在地|时差"),
    ),
    "空": (Rule("kong4", before="[有没抽]"), Rule("kong4", after="[出位]")),
    "假": (Rule("jia4", before="[请放休年病事婚产天个]", after=r"(?![的话货])"),),
    "量": (Rule("liang2", after="一[下量]|[体血身尺]|了"), Rule("liang2", before="量一")),
    "背": (Rule("bei1", after="[着起上]|[书背]?包"),),
    "转": (Rule("zhuan4", after=r"[了一两三几]*圈|转|来转去|得[很太真]?[快慢]"),),
    "觉": (Rule("jiao4", before=r"睡\w{0,3}|[一午补]"),),
    "盛": (Rule("cheng2", after="[饭汤出一入到满]"),),
    "待": (Rule("dai1", after=f"[在着了]|一?会|多久|{_COUNT}+[天年周个]"),),
    "系": (Rule("ji4", after="[好上紧]|鞋带|安全带|领带"),),
    "卡": (Rule("qia3", after="[住在]"),),
    "划": (Rule("hua2", after="[船破伤]"),),
    "处": (Rule("chu3", after="[在于得]|不来"),),
    "发": (Rule("fa4", before="[长短卷直白黑金染脱掉护洗]"),),
    "朝": (Rule("zhao1", after="[阳霞夕]"),),
}
RULES["著"] = RULES["着"]
