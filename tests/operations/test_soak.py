import psutil
import pytest

from firstword_bench.soak import SHARES, Record, judge, soak
from firstword_harness.servers import Server
from firstword_harness.targets import Endpoint
from tests.operations.support import eventually, running


async def test_a_short_soak_has_no_faults_and_leaves_no_stream():
    async with running() as live:
        records = await soak(Server(Endpoint(live.address), psutil.Process()), 400, 4)
        await eventually(lambda: len(live.reports) == 400 and not live.service.streams)
    figures = judge(records)
    assert (figures["faults"], set(figures["kinds"])) == ({}, set(SHARES))


@pytest.mark.parametrize(
    ("last", "passed"),
    [
        (Record("completed", 21, 310), True),
        (Record("completed", 21, 320), False),
        (Record("completed", 30, 300), False),
        (Record("cancelled", 20, 300, ["audio after the end"]), False),
    ],
)
def test_the_verdict(last, passed):
    warm_up, steady = [Record("completed", 90, 250)] * 10, [Record("completed", 20, 300)] * 80
    assert judge(warm_up + steady + [last] * 10)["passed"] is passed
