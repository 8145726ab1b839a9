"""What `firstword bench` measures of one server, and its report."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

from firstword_harness import loads
from firstword_harness.corpus import PACES, Script
from firstword_harness.summary import Figures, holds, percentiles, summarise, summary_table
from firstword_harness.targets import Endpoint

CROWD_MEASURES = ("first_audio_ms", "from_mark_ms", "stall_ms", "cancel_ms", "refusal_ms")


@dataclass(frozen=True)
class Plan:
    texts: Sequence[str]
    cancels: int
    listeners: Sequence[int]
    barge_ins: float
    seconds: float
    throughput: bool
    callers: int
    capacity: bool


async def survey(endpoint: Endpoint, plan: Plan, progress: Callable[[str], None]) -> Figures:
    figures: Figures = {"alone": {}, "listeners": {}}
    async with endpoint.connect() as target:
        await loads.warm_up(target)
        for pace, script in PACES.items():
            progress(f"{len(plan.texts)} replies, {pace}")
            replies = [await loads.alone(target, script(text)) for text in plan.texts]
            figures["alone"][pace] = summarise(replies)
        if plan.cancels:
            progress(f"{plan.cancels} cancels")
            cancelled, following = [], []
            for seed in range(plan.cancels):
                cancelled.append(await loads.interrupted(target, plan.texts, seed))
                text = plan.texts[seed % len(plan.texts)]
                following.append(await loads.alone(target, Script.whole(text), settle_s=0))
            figures["cancelled"] = summarise(cancelled)
            figures["alone"]["whole, just after a cancel"] = summarise(following)

    async def crowd(count: int, barge_ins: float) -> Figures:
        progress(f"{count} listeners")
        heard = await loads.listeners([endpoint] * count, plan.texts, plan.seconds, barge_ins)
        return summarise(reply for replies in heard for reply in replies)

    async def trial(count: int) -> bool:
        summary = figures.setdefault("trials", {})[str(count)] = await crowd(count, 0)
        return holds(summary)

    for count in plan.listeners:
        figures["listeners"][str(count)] = await crowd(count, plan.barge_ins)
    if plan.throughput or plan.capacity:
        progress("throughput")
        callers = [endpoint] * plan.callers
        rate = await loads.throughput(callers, loads.repeated(plan.texts), plan.seconds)
        figures["throughput"] = asdict(rate)
        if plan.capacity:
            figures["most_listeners"] = await loads.most_held(trial, rate.audio_per_second)
    return figures


def report(figures: Figures) -> str:
    measures = ("first_audio_ms", "stall_ms", "whole_reply_ms")
    parts = ["Times are p50 / p95 / p99 in ms.", summary_table("text", figures["alone"], *measures)]
    for key, heading in (("listeners", "listeners"), ("trials", "listeners, no barge-ins")):
        if crowds := figures.get(key):
            parts.append(summary_table(heading, crowds, *CROWD_MEASURES))
            errors = {error for summary in crowds.values() for error in summary["errors"]}
            parts += [f"Failed: {error}" for error in sorted(errors)]
    facts = []
    if "cancel_ms" in figures.get("cancelled", {}):
        facts.append(f"Cancel: {percentiles(figures['cancelled'], 'cancel_ms')}")
    if rate := figures.get("throughput"):
        facts.append(
            f"Audio per second: {rate['audio_per_second']:.1f} s, "
            f"of which {rate['speech_per_second']:.1f} s is not silence"
        )
    if "most_listeners" in figures:
        facts.append(f"Most listeners held with no stall: {figures['most_listeners']}")
    if "memory_mb" in figures:
        facts.append(f"Server memory: {figures['memory_mb']:.0f} MB")
    return "\n\n".join([*parts, "\n".join(facts)]).rstrip()
