"""What an utterance did not do as it was written."""

from collections.abc import Sequence

from firstword.core import limits
from firstword.text.segments import Notice


class Notices:
    def __init__(self) -> None:
        self.skipped: list[Notice] = []
        self.tag_problems: list[Notice] = []
        self.lost: Notice | None = None  # The first skip of real words.

    def skip(self, notices: Sequence[Notice], *, lost_words: bool = True) -> None:
        if notices and lost_words and not self.lost:
            self.lost = notices[-1]
        self.skipped += notices[: limits.NOTICES - len(self.skipped)]

    def report_tags(self, notices: Sequence[Notice]) -> None:
        self.tag_problems += notices[: limits.NOTICES - len(self.tag_problems)]
