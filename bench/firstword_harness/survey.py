"""What `firstword bench` measures of its servers."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass

from firstword_harness import loads
from firstword_harness.caches import uncached
from firstword_harness.corpus import Script
from firstword_harness.replay import Reply
from firstword_harness.summary import Figures, holds, summarise
from firstword_harness.targets import Endpoint, NamedTarget

WHOLE, AFTER_CANCEL = "whole", "whole, just after a cancel"
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Plan:
    paces: Mapping[str, Sequence[Script]]  # The first is also that of the listeners.
    cancels: int
    listeners: Sequence[int]
    barge_ins: float
    seconds: float
    throughput: bool
    callers: int
    capacity: bool

    @property
    def scripts(self) -> Sequence[Script]:
        return next(iter(self.paces.values()))

    @property
    def texts(self) -> list[str]:
        return [script.text for script in self.scripts]


async def survey(endpoints: Sequence[Endpoint], plan: Plan, progress: Progress) -> list[Figures]:
    """Each server's figures. They take turns at each reply, so that noise falls on all alike."""
    checked, targets = list[Endpoint](), list[NamedTarget]()
    async with contextlib.AsyncExitStack() as stack:
        for endpoint in endpoints:
            progress(f"Warming up {endpoint.address}, and checking it for a cache")
            async with endpoint.connect() as target:
                await loads.warm_up(target)
            checked.append(await uncached(endpoint, plan.texts))
            targets.append(await stack.enter_async_context(checked[-1].connect()))
        servers: list[Figures] = [{"alone": {}, "listeners": {}} for _ in targets]
        for pace, scripts in plan.paces.items():
            progress(f"{len(scripts)} replies, {pace}")
            replies: list[list[Reply]] = [[] for _ in targets]
            for turn, script in enumerate(scripts):
                for index in loads.rotated(range(len(targets)), turn):
                    replies[index].append(await loads.alone(targets[index], script))
            for figures, heard in zip(servers, replies, strict=True):
                figures["alone"][pace] = summarise(heard)
        for figures, endpoint, target in zip(servers, checked, targets, strict=True):
            figures["name"] = f"{target.name}, at {endpoint.address}"
            figures["cache_avoided_by_speed"] = endpoint.vary_speed
            if plan.cancels:
                progress(f"{plan.cancels} cancels at {endpoint.address}")
                await _cancels(target, plan, figures)
    for figures, endpoint in zip(servers, checked, strict=True):
        await _crowds(endpoint, plan, figures, progress)
    return servers


async def _cancels(target: NamedTarget, plan: Plan, figures: Figures) -> None:
    cancelled, following, texts = [], [], plan.texts
    for seed in range(plan.cancels):
        cancelled.append(await loads.interrupted(target, texts, seed))
        script = Script.whole(texts[seed % len(texts)])
        following.append(await loads.alone(target, script, settle_s=0))
    figures["cancelled"] = summarise(cancelled)
    figures["alone"][AFTER_CANCEL] = summarise(following)


async def _crowds(endpoint: Endpoint, plan: Plan, figures: Figures, progress: Progress) -> None:
    pace = {script.text: script for script in plan.scripts}.__getitem__

    async def crowd(count: int, barge_ins: float) -> Figures:
        progress(f"{count} listeners at {endpoint.address}")
        heard = await loads.listeners([endpoint] * count, plan.texts, plan.seconds, barge_ins, pace)
        return summarise(reply for replies in heard for reply in replies)

    async def trial(count: int) -> bool:
        summary = figures.setdefault("trials", {})[str(count)] = await crowd(count, 0)
        return holds(summary)

    for count in plan.listeners:
        figures["listeners"][str(count)] = await crowd(count, plan.barge_ins)
    if plan.throughput or plan.capacity:
        progress(f"Throughput at {endpoint.address}")
        callers = [endpoint] * plan.callers
        rate = await loads.throughput(callers, loads.repeated(plan.texts), plan.seconds)
        figures["throughput"] = asdict(rate)
        if plan.capacity:
            figures["most_listeners"] = await loads.most_held(trial, rate.audio_per_second)
