"""What the parts of the comparison share: the contenders, and the results so far."""

import json
import operator
import subprocess
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path

from firstword.engines.piper.catalogue import published_voice
from firstword.errors import FirstwordError
from firstword.runtimes.cpus import available_cpus
from firstword_harness.servers import HOST, Server, firstword_server, free_port, running
from firstword_harness.summary import Figures, machine

PACKAGE = Path(__file__).parents[1]
REQUIREMENTS = PACKAGE.parent / "peers.txt"
FAST, EXACT = "Firstword", "Firstword, exact"
FLOAT32, AVX2 = "Firstword, --runtime onnx", "Firstword, ONEDNN_MAX_CPU_ISA=AVX2"
WYOMING, PIPER, SHERPA, SPLIT = "wyoming-piper", "piper-tts", "sherpa-onnx", "split graph"
PEER_MODULES = {PIPER: "piper_tts", SHERPA: "sherpa", SPLIT: "split_graph"}
FLAGS = {FAST: [], EXACT: ["--precision", "exact"], FLOAT32: ["--runtime", "onnx"], AVX2: []}
RELATIONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge, "=": operator.eq}


@dataclass
class Findings:
    figures: Figures = field(default_factory=dict)
    tables: list[str] = field(default_factory=list)
    checks: list[Figures] = field(default_factory=list)

    def check(self, what: str, measured: float | None, relation: str, target: float) -> None:
        """What could not be measured is not met."""
        met = measured is not None and bool(RELATIONS[relation](measured, target))
        self.checks.append(
            {"what": what, "target": f"{relation} {target:.4g}", "measured": measured, "met": met}
        )


Part = Callable[["Lab"], Awaitable[Findings]]


@dataclass
class Lab:
    parts: Mapping[str, Part]
    voice: str
    kokoro: str | None
    texts: Sequence[str]
    rounds: int
    seconds: float
    wyoming_only: bool
    cache_dir: Path
    peers: Path
    results_file: Path
    results: Figures = field(init=False)

    def __post_init__(self) -> None:
        """Parts that were run earlier are kept, if they were run in the same way."""
        setting = {
            "machine": machine(),
            "voice": self.voice,
            "replies": len(self.texts),
            "rounds": self.rounds,
            "seconds": self.seconds,
            "wyoming_only": self.wyoming_only,
        }
        saved = json.loads(self.results_file.read_bytes()) if self.results_file.exists() else {}
        same = saved.get("setting") == setting
        self.results = saved if same else {"setting": setting, "parts": {}}

    async def run(self, part: str) -> None:
        print(f"\n## {part}", flush=True)
        findings = await self.parts[part](self)
        print(*findings.tables, sep="\n\n", flush=True)
        self.results["parts"][part] = vars(findings)
        self.results_file.parent.mkdir(parents=True, exist_ok=True)
        self.results_file.write_text(json.dumps(self.results, indent=1) + "\n")

    async def figures_of(self, part: str) -> Figures:
        if part not in self.results["parts"]:
            await self.run(part)
        return dict(self.results["parts"][part]["figures"])

    def start(
        self, name: str, voice: str | None = None, threads: int | None = None
    ) -> AbstractAsyncContextManager[Server]:
        if name in FLAGS:
            return firstword_server(voice or self.voice, flags=["--precision=fast", *FLAGS[name]])
        model = published_voice(voice or self.voice, self.cache_dir).model
        python, port = self._peers_python(), free_port()
        if name == WYOMING:
            command = ["wyoming_piper", "--voice", model.stem, "--data-dir", str(model.parent)]
            command += ["--uri", f"tcp://{HOST}:{port}"]
        else:
            threads = threads or available_cpus()
            command = [f"peers.{PEER_MODULES[name]}", str(model), str(port), str(threads)]
        return running([str(python), "-m", *command], "wyoming", port, PACKAGE)

    def _peers_python(self) -> Path:
        if not REQUIREMENTS.exists():
            raise FirstwordError("the peers are listed in the source tree: run `make bench` there")
        python, installed = self.peers.absolute() / "bin" / "python", self.peers / "installed.txt"
        if not installed.exists() or installed.read_bytes() != REQUIREMENTS.read_bytes():
            print(f"Installing the peers in {self.peers}", flush=True)
            subprocess.run([sys.executable, "-m", "venv", self.peers], check=True)
            subprocess.run([python, "-m", "pip", "install", "-q", "-r", REQUIREMENTS], check=True)
            installed.write_bytes(REQUIREMENTS.read_bytes())
        return python


def percentile(summary: Figures, measure: str, name: str) -> float | None:
    return float(summary[measure][name]) if measure in summary else None
