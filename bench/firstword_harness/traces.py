"""Recorded deltas with their times, and how to record them from an OpenAI-compatible LLM.

A trace has one reply on each line: {"deltas": [{"at_ms": 0, "text": "Sure"}, ...]}.
"""

import itertools
import json
import math
import os
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from time import perf_counter

import aiohttp

from firstword.errors import FirstwordError
from firstword_harness.corpus import Script, read_lines

PROMPTS_FILE = Path(__file__).with_name("prompts.txt")  # Written by a model.
SYSTEM_PROMPT = "You are a voice assistant. Answer in one or two short sentences."
MOST_TOKENS = 200
PATIENCE_S = 120  # For the next token.
LONGEST_REPLY_S = 3600


def read_trace(path: Path) -> list[Script]:
    scripts = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line.strip():
                scripts.append(_script(line))
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise FirstwordError(
                f"{path}, line {number}, is not a reply: write "
                '{"deltas": [{"at_ms": 0, "text": "Hi"}, ...]}, with rising times within an hour'
            ) from error
    if not scripts:
        raise FirstwordError(f"{path} has no reply: record one with --record")
    return scripts


def _script(line: str) -> Script:
    # The clock starts at the first text, as it does for any other pace.
    deltas = list(itertools.dropwhile(lambda d: d["text"] == "", json.loads(line)["deltas"]))
    due_s = [(delta["at_ms"] - deltas[0]["at_ms"]) / 1000 for delta in deltas]
    script = Script([delta["text"] for delta in deltas], due_s)
    rising = all(map(math.isfinite, due_s)) and due_s == sorted(due_s)
    if not (script.text.encode().strip() and rising and due_s[-1] <= LONGEST_REPLY_S):
        raise ValueError
    return script


async def record(url: str, model: str, prompts: Sequence[str], path: Path) -> None:
    """Each reply is saved as it ends, so that a failure keeps the earlier ones."""
    url = url.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
    token = os.environ.get("FIRSTWORD_LLM_TOKEN")
    headers = {"authorization": f"Bearer {token}"} if token else {}
    timeout = aiohttp.ClientTimeout(sock_connect=PATIENCE_S, sock_read=PATIENCE_S)
    async with aiohttp.ClientSession(headers=headers, timeout=timeout) as session:
        for prompt in prompts:
            try:
                timed = [(perf_counter(), t) async for t in _answer(session, url, model, prompt)]
                if not any(text.strip() for _, text in timed):
                    raise ValueError("it streamed no text")
            except (aiohttp.ClientError, TimeoutError, ValueError, LookupError) as error:
                raise FirstwordError(
                    f"cannot record from the LLM ({error or 'no answer'}): check --record, "
                    "--llm-model and FIRSTWORD_LLM_TOKEN"
                ) from error
            timed.append((perf_counter(), ""))  # A speech server also waits to learn of the end.
            deltas = [{"at_ms": round(1000 * (at - timed[0][0]), 1), "text": t} for at, t in timed]
            with path.open("a", encoding="utf-8") as file:
                print(json.dumps({"model": model, "deltas": deltas}), file=file)


async def _answer(
    session: aiohttp.ClientSession, url: str, model: str, prompt: str
) -> AsyncIterator[str]:
    messages = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": prompt}]
    request = {"model": model, "messages": messages, "stream": True}
    async with session.post(f"{url}/v1/chat/completions", json=request) as response:
        if not response.ok:
            cause = (await response.content.read(300)).decode(errors="replace")
            raise ValueError(f"HTTP {response.status}: {cause}")
        count = 0
        async for line in response.content:
            if not line.startswith(b"data:"):
                continue
            if (data := line.removeprefix(b"data:").strip()) == b"[DONE]" or count >= MOST_TOKENS:
                return
            for choice in json.loads(data)["choices"][:1]:
                if text := choice.get("delta", {}).get("content"):
                    count += 1
                    yield text
