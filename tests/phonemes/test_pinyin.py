import pytest
from g2pM import G2pM
from pypinyin.constants import PINYIN_DICT
from pypinyin.contrib.tone_convert import to_normal

from firstword.phonemes import pinyin, polyphone_model
from firstword.phonemes.misaki import IDS
from firstword.phonemes.pinyin_ipa import in_ipa


def readings(text, sandhi=True):
    return {s.offset: f"{s.sound}{s.tone}" for word in pinyin.read(text, sandhi) for s in word}


# Each case marks one character with its reading. Model-labelled.
POLYPHONES = """
去银行hang2取钱 这样也行xing2 第三行hang2有错 招商银行行hang2长 行长zhang3来了 自行xing2车
每行hang2一个
还huan2款日到了 到了le5 我还hai2没吃饭 记得还huan2书 把钱还huan2给他 还huan2信用卡 还hai2有三天
孩子长zhang3大了 这条路很长chang2 他长zhang3得很高 头发长chang2了一点 时长chang2两小时
长chang2按电源键
重chong2庆火锅 请重chong2试 箱子很重zhong4 重chong2新开始 重zhong4要通知 重chong2置密码
重chong2装系统 这得dei3花钱
你得dei3早点睡 跑得de5很快 他得de2了第一名 看得de5到 获得de2奖励 我觉得de5不错
慢慢地de5走 认真地de5学习 这块地di4很大 目的di4地 的di2确如此 高兴地de5说 最美的de5风景
为wei4您服务 已设为wei2静音 温度为wei2二十度 因为wei4下雨 成为wei2医生
两只zhi1猫 我只zhi3看新闻 音乐yue4会 快乐le4 把音量调tiao2低 调diao4查结果 空调tiao2
我们都dou1会去 首都du1机场 吃不了liao3 一目了liao3然 睡不着zhao2 看着zhe5我 着zhao2急
他教jiao1我英语 教jiao4室 种zhong4一棵树 这种zhong3方法 数shu4据 请数shu3到十 晒干gan1 干gan4什么
请假jia4 出差chai1 差cha4不多 便pian2宜 方便bian4 睡个好觉jiao4 弹tan2钢琴 会kuai4计 有空kong4吗
系ji4好安全带 相处chu3 相xiang4机 下载zai3 角jue2色 中zhong4奖 人参shen1 厦xia4门 爱好hao4
銀行hang2 還huan2款 長zhang3大 重chong2慶 音樂yue4 看著zhe5我 著zhu4名 乾gan1淨 乾qian2隆 髮fa4型
记得把垃圾倒dao4掉 我们把地毯铺pu1在客厅 她背bei1了个新书包 请重chong2启路由器
他又中zhong4了五百块 曾zeng1医生周五坐诊 单shan4女士的快递到了 帮我把温度调tiao2到二十六度
这家店还hai2开着 书下周得还huan2 孩子又长zhang3高了 这条裤子有点长chang2
他教jiao1数学 妈妈在厨房切qie1菜 别把水洒在地di4上 她开心地de5笑了
你说得de5对 今天得dei3加班 先量liang2一下尺寸 明天放假jia4
后备箱塞sai1不下了 袜子晒干gan1了 他在院子里种zhong4了两棵树 屋里只zhi3有我
那只zhi1鸟飞走了 请转zhuan3到第二页 下午有空kong4就来 茶泡pao4好了
他藏cang2了一些钱 你帮我挑tiao1件衣服 手被划hua2了一道 这本书很薄bao2
孩子睡着zhao2了 我吃不了liao3辣 已将闹钟设为wei2七点 正在为wei4你查询
删掉最后一行hang2 塞sai4内加尔在非洲西部 他信佛fo2 把盐撒sa3在上面
请勿重chong2复提交 这个箱子更重zhong4 她会弹tan2琵琶 把螺丝拧ning3紧
剥bao1两瓣蒜 解xie4师傅马上到 空调tiao2已关闭 他差cha4点迟到
把毛巾卷juan3起来 睡前把被子铺pu1好 曾zeng1女士刚才来过电话 肖xiao1老师明天有课
佛fo2罗里达今天很热 请重chong2输密码 他背bei1着书包出门了 恭喜你中zhong4了奖
明天去塞sai4尔维亚的航班取消了 他曾ceng2任部长 被誉为wei2东方之珠 属于茜qian4草科
勒le4芒 迁都du1洛阳 重chong2修于明代 著zhu4名
"""
SANDHI = """
你ni2好 我wo3很好 我很hen2好 展zhan2览馆 展览lan2馆 小xiao3老虎 小老lao2虎 好hao3，我来
一yi2个人 一yi4天 一yi4起走 一yi2样 第一yi1次 统一yi1标准 十一yi1个 一yi1月 一yi4百 三千一yi4百
看一yi5看 一yi1二三 星期一yi1见 一yi1点五 好一yi4点 等一yi2下 这一yi2次 三分之一yi1的人
不bu2是 不bu4好 不bu2要 好不bu5好 对不bu5起 我不bu4 不bu2客气
"""


@pytest.mark.parametrize("case", POLYPHONES.split())
def test_reading(case):
    reading = "".join(filter(str.isascii, case))
    assert readings(case.replace(reading, ""), sandhi=False)[case.index(reading) - 1] == reading


@pytest.mark.parametrize("case", SANDHI.split())
def test_sandhi(case):
    reading = "".join(filter(str.isascii, case))
    assert readings(case.replace(reading, ""))[case.index(reading) - 1] == reading


def test_the_model_gives_what_its_own_package_does():
    text = "他曾在该校任教，著有长篇小说，并率团参加大会。"
    upstream, ours = G2pM()(text, char_split=True), polyphone_model.read(text)
    assert len(ours) > 5
    assert ours == {place: upstream[place] for place in ours}


def test_a_clause_reads_the_same_wherever_the_text_is_cut():
    clauses = ["他说还行，", "得先把长的切了，", "再调一下。"]
    apart = [reading for clause in clauses for reading in readings(clause).values()]
    assert list(readings("".join(clauses)).values()) == apart


def test_every_syllable_is_in_kokoros_alphabet():
    accented = {reading for entry in PINYIN_DICT.values() for reading in entry.split(",")}
    for sound in {to_normal(reading) for reading in accented}:
        ipa = in_ipa(sound, 1)
        assert set(ipa) <= set(IDS), sound
        assert ipa.index("→") > 0, sound
