"""Sentences for setting a voice's level, calibrating it, checking it and warming it up."""

from firstword import languages
from firstword.text.segments import Passage, Segment
from firstword.text.spoken import speak

ENGLISH = (
    "Of course, the kitchen lights are now switched off.",
    "Would you like 3 or 48 of those jolly huge orange boxes?",
    "Thanks! Your shuttle leaves at 7, just past the zoo.",
    "Okay.",
    "A quick breeze should clear the fog by 11 this morning.",
    "I found 2 recipes, but which one sounds good to you?",
    "Sorry, I did not catch that.",
)
# Voices that cannot read English. The others read its digits, at least, in their own language.
OTHERS = {
    "zh": (
        "好的，厨房的灯已经关了。",
        "您想要三个还是四十八个？",
        "谢谢！班车七点从动物园出发。",
        "明白。",
        "今天上午有微风，雾很快会散。",
        "我找到两份菜谱，您喜欢哪一份？",
        "抱歉，我没有听清。",
    ),
    "ja": (
        "はい、台所の電気を消しました。",
        "三つにしますか、それとも八つですか？",
        "バスは七時に動物園を出ます。",
        "了解。",
        "今朝は風があり、霧はすぐ晴れます。",
        "レシピが二つあります。どちらがいいですか？",
        "すみません、聞き取れませんでした。",
    ),
    "he": (
        "בוודאי, האור במטבח כבוי עכשיו.",
        "תרצה שלוש קופסאות או שמונה?",
        "תודה! ההסעה יוצאת בשבע.",
        "בסדר.",
        "הערפל יתפזר עד הצהריים.",
        "מצאתי שני מתכונים.",
        "סליחה, לא שמעתי.",
    ),
    "th": (
        "ปิดไฟในครัวแล้วค่ะ",
        "ต้องการสามกล่องหรือแปดกล่อง",
        "ขอบคุณ รถออกตอนเจ็ดโมง",
        "ตกลง",
        "หมอกจะจางลงก่อนเที่ยง",
        "พบสูตรอาหารสองสูตร",
        "ขอโทษค่ะ ไม่ได้ยิน",
    ),
    "uk": (
        "Звісно, світло на кухні вимкнено.",
        "Вам три коробки чи вісім?",
        "Дякую! Автобус рушає о сьомій.",
        "Гаразд.",
        "Туман розвіється до полудня.",
        "Я знайшла два рецепти.",
        "Вибачте, я не розчула.",
    ),
}


def sample_texts(language: str) -> tuple[str, ...]:
    return OTHERS.get(languages.primary(language), ENGLISH)


def sample_segments(language: str) -> list[Segment]:
    """Each text as one segment."""
    return [speak(Passage.whole(text), language) for text in sample_texts(language)]
