"""Each kind of reading, as `written => spoken`. The readings are model-labelled."""

import pytest

from firstword.text.segments import Ending, Passage
from firstword.text.spoken import speak

CASES = {
    "en-US": """
7,040,012 and 0.07 => seven million forty thousand twelve and zero point zero seven
the 23rd and 100th => the twenty-third and one hundredth
2⅓ cups, 5/8 of it => two and a third cups, five eighths of it
a 3/8" bolt => a three eighth inch bolt
rated 4.5/5, open 24/7 => rated four point five out of five, open twenty-four seven
6–8 weeks, between 2-3 => six to eight weeks, between two and three
$1.01 or £0.20 => one dollar and one cent or twenty pence
$4-6 million, €3bn => four to six million dollars, three billion euros
a $50 fee, $8/month => a fifty dollar fee, eight dollars per month
-2.5% => minus two point five percent
Feb. 2, 2031 => February second, twenty thirty-one
on 9 June => on the ninth of June
2027-01-08 => January eighth, twenty twenty-seven
04/05/2030 => April fifth, twenty thirty
in 1805, about 1805 people => in eighteen oh five, about one thousand eight hundred five people
the 1960s, her 40s, wait 40s => the nineteen sixties, her forties, wait forty seconds
Tue-Thu 8am-4:05 p.m. => Tuesday to Thursday eight AM to four oh five PM.
at 7:00 or 18:20 => at seven o'clock or eighteen twenty
a 4:3 ratio => a four to three ratio
1 mi at 30 m/s => one mile at thirty meters per second
a 2 kg bag, 12 m² => a two kilogram bag, twelve square meters
1 in 4 is 6 in tall => one in four is six inches tall
-1°C, 68 °F => minus one degree Celsius, sixty-eight degrees Fahrenheit
(212) 555-0107 => two one two, five five five, zero one zero seven
Your PIN is 1984 => Your PIN is one nine eight four
OR 97205 => OR nine seven two zero five
room 407, seat 3A is free => room four oh seven, seat three A- is free
K7Q92X => K seven Q nine two X
v1.12.0 => version one point twelve point zero
George VI, Part II, an IV => George the sixth, Part two, an I V
Tell James I think so => Tell James I think so
9 - 4 = 5, 2 * 3 => nine minus four equals five, two times three
y < 2³ => y is less than two cubed
F# & C++ => F sharp and C plus plus
Dr. Wu, 9 Elm Dr. => Doctor Wu, nine Elm Drive.
7 W. 4th Ave => seven west fourth Avenue
call 555-0100 or 988 => call five five five, zero one zero zero or nine eight eight
No. 7? No. => number seven? No.
ann_b@example.net => ann underscore B at example dot net
https://example.net/a-z?q=1 => example dot net slash A- dash Z
""",
    "en-GB": """
04/05/2030 => the fourth of May, twenty thirty
2,105 and 3,004 => two thousand one hundred and five and three thousand and four
""",
    "zh": """
2个人住2楼，排第2 => 两个人住二楼，排第二
2200元，100020000人 => 两千二百元，一亿零二万人
2-3天 => 两到三天
¥1,050.50或$2 => 一千零五十点五元或两美元
5%-8%，-2% => 百分之五到百分之八，负百分之二
2/5的人 => 五分之二的人
2031年2月2日 => 二零三一年二月二日
有2000年的历史 => 有两千年的历史
2:05到14:00 => 两点零五分到十四点
以21:19获胜，比分2-0 => 以二十一比十九获胜，比分二比零
-8℃，60km/h => 零下八摄氏度，六十公里每小时
请拨打119 => 请拨打幺幺九
15912340001 => 幺五九幺二三四零零零幺
9-2=7 => 九减二等于七
装Java 17，他说we need 2 more => 装Java十七，他说we need two more
见www.example.com => 见W W W点example点com
""",
    "ja": """
¥11,000と1000万人 => 一万一千円と一千万人
2030/5/3(金) => 二千三十年五月三日金曜日
8:00〜17:45 => 八時から十七時四十五分
２．５％と2/3 => 二点五パーセントと三分の二
-3℃、60km/h => マイナス三度、時速六十キロメートル
06-1234-0078 => ゼロロク、イチニーサンヨン、ゼロゼロナナハチ
暗証番号は1470 => 暗証番号はイチヨンナナゼロ
3-0で勝利 => 三対ゼロで勝利
""",
}
READINGS = [
    (language, *line.split(" => "))
    for language, lines in CASES.items()
    for line in lines.strip().splitlines()
]


@pytest.mark.parametrize(("language", "written", "spoken"), READINGS)
def test_reading(language, written, spoken):
    passage = Passage(0, written, written, tuple(range(len(written))), Ending.SENTENCE)
    assert speak(passage, language).spoken_form == spoken
