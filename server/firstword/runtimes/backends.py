"""The ways in which a prepared graph can be run."""

import importlib.util
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from firstword.errors import FirstwordError
from firstword.runtimes import Copies, Device, Network, Runtime
from firstword.runtimes.cpus import cpu_description, cpu_device
from firstword.runtimes.pytorch import LAYOUTS, require


@dataclass(frozen=True)
class Backend:
    runtime: str = "onnx"
    bfloat16: bool = False
    int8: bool = False  # Use a graph's twin, `NAME.int8.onnx`, where it has one.
    coarse: bool = False  # Also use `NAME.coarse.onnx`: int8 where it costs the most quality.
    precompiled: tuple[Path, ...] = ()  # Forms of the graphs that were made for this type of CPU.
    # These are torch's. The last two apply only to a chain of stages.
    device: str = "cpu"
    float16: bool = False
    compiled: bool = False

    @property
    def exact(self) -> bool:
        return not (self.bfloat16 or self.int8 or self.float16)

    @property
    def plain(self) -> "Backend":
        """Float32 on the same device, for graphs that must be exact or that take any length."""
        return Backend("torch", device=self.device) if self.runtime == "torch" else PLAIN

    @property
    def has_matrix_unit(self) -> bool:
        """Whether it multiplies several times as fast as this machine's CPU does in float32."""
        return self.bfloat16 and "amx_bf16" in cpu_description()["features"]

    @property
    def runs_any_graph(self) -> bool:
        """False if it runs only the operators that our own float graphs use, so none in int8."""
        return self.runtime != "torch"

    @property
    def records_shapes(self) -> bool:
        """Whether it is worth padding a graph's input to the one length that it was loaded for."""
        return self.runtime == "torch"

    @property
    def steps_on(self) -> Device:
        return LAYOUTS[self.device].device if self.runtime == "torch" else cpu_device()

    def __str__(self) -> str:
        numbers = "bfloat16" if self.bfloat16 else "float16" if self.float16 else "float32"
        if self.runtime == "torch":
            return f"torch {self.device} {'compiled ' * self.compiled}{numbers}"
        return f"{self.runtime} {'coarse ' * self.coarse}{'int8 and ' * self.int8}{numbers}"

    def load(
        self, graph: Path, copies: Copies = Copies.ALL, lengths: Sequence[int] = ()
    ) -> Network:
        twins = [int8_twin(graph, coarse=True)] * self.coarse + [int8_twin(graph)] * self.int8
        path = next((twin for twin in twins if twin.exists()), graph)
        return self._runtime().load(path, copies, lengths)

    def precompile(self, graph: Path, folder: Path) -> None:
        """Saves what `precompiled` takes, if this runtime has any such thing."""
        if self.runtime == "openvino":
            from firstword.runtimes.openvino_runtime import OpenVinoRuntime

            OpenVinoRuntime(bfloat16=self.bfloat16).load(graph, Copies.FEW).save(folder)

    def _runtime(self) -> Runtime:
        if self.runtime == "torch":
            from firstword.runtimes.pytorch.network import TorchRuntime

            return TorchRuntime(self.device)
        if self.runtime == "openvino":
            from firstword.runtimes.openvino_runtime import OpenVinoRuntime

            return OpenVinoRuntime(bfloat16=self.bfloat16, precompiled=self.precompiled)
        from firstword.runtimes.onnx_runtime import OnnxRuntime

        return OnnxRuntime(self.precompiled)


PLAIN = Backend()


def int8_twin(graph: Path, *, coarse: bool = False) -> Path:
    return graph.with_suffix(".coarse.onnx" if coarse else ".int8.onnx")


def plain_backend(runtime: str | None, device: str) -> Backend:
    """Float32 on the device that the operator asked for. Raises if that cannot be used."""
    if device == "cpu" and runtime != "torch":
        return PLAIN
    if runtime not in (None, "torch"):
        raise FirstwordError(f"--runtime {runtime} cannot use --device {device}: drop --runtime")
    require(device)
    return Backend("torch", device=device)


def candidates(runtime: str | None, *, exact: bool) -> list[Backend]:
    """What this machine can run, within what the operator asked for. The first is float32.

    `runtime` may also be "cuda", for torch on the GPU, or "cuda compiled".
    """
    if runtime in ("cuda", "cuda compiled"):
        plain = Backend("torch", device="cuda")
        fastest = replace(plain, float16=not exact)
        compiled = replace(fastest, compiled=runtime != "cuda")
        return list(dict.fromkeys([plain, fastest, compiled]))
    installed = importlib.util.find_spec("openvino") is not None
    if runtime == "openvino" and not installed:
        raise FirstwordError("OpenVINO is not installed: `pip install openvino`, or drop --runtime")
    backends = [Backend()] if runtime in (None, "onnx") else []
    if runtime in (None, "openvino") and installed:
        from firstword.runtimes.openvino_runtime import has_bfloat16

        plain = Backend("openvino")
        floats = replace(plain, bfloat16=has_bfloat16())
        reduced = [floats] * floats.bfloat16
        reduced += [replace(floats, int8=True, coarse=coarse) for coarse in (False, True)]
        # In float32 it is no faster than ONNX Runtime, and it needs more memory.
        backends += reduced if backends else [plain, *reduced]
    return [backend for backend in backends if backend.exact or not exact]
