"""The deployment files, through their own tools and against the real command."""

import json
import os
import re
import signal
import sys
import time
import tomllib
from pathlib import Path

import pytest
import yaml

from firstword.cli import serve
from tests.deploy.fleet import eventually
from tests.deploy.programs import DEPLOY, attempt, run
from tests.doc_examples import ROOT
from tests.servers import Server

COMPOSE = ("docker-compose", "-f", DEPLOY / "compose.yaml", "config", "--format", "json")
DOCKERFILES = [ROOT / "Dockerfile", *DEPLOY.rglob("*Dockerfile")]
NOT_FLAGS = {"FIRSTWORD_TOKEN", "FIRSTWORD_BIND", "FIRSTWORD_POOL"}  # The last two are HAProxy's.


def test_the_dockerfiles_lint():
    assert run("hadolint", *DOCKERFILES) == ""


def test_a_plain_build_has_no_step_for_the_gpu():
    steps = re.sub("#.*", "", (ROOT / "Dockerfile").read_text())
    assert not re.search("cuda|torch|nvidia", steps, re.IGNORECASE)


def test_each_command_in_the_image_has_its_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    copied = re.findall("^!(.*)", (ROOT / ".dockerignore").read_text(), re.M)
    for command, target in project["project"]["scripts"].items():
        has_package = target.partition(".")[0] in {Path(path).name for path in copied}
        for dockerfile in DOCKERFILES:
            assert has_package or re.search(rf"rm \S*/{command}\s", dockerfile.read_text())


def test_the_gpu_pod_can_write_to_a_cache_that_has_the_image_s_voices(tmp_path):
    """kubectl merges the patch as the cluster would."""
    folder = DEPLOY / "kubernetes"
    patch = ("--patch-file", folder / "gpu.yaml", "--local", "-o", "yaml")
    pool = next(yaml.safe_load_all((folder / "pool.yaml").read_text()))
    (file := tmp_path / "deployment.yaml").write_text(yaml.dump(pool))
    merged = yaml.safe_load(run("kubectl", "patch", "-f", file, *patch))
    pod = merged["spec"]["template"]["spec"]
    [server], [copier] = pod["containers"], pod["initContainers"]
    cache = re.search(r"FIRSTWORD_CACHE_DIR=(\S+)", DOCKERFILES[0].read_text())[1]
    mounts = {mount["mountPath"]: mount["name"] for mount in server["volumeMounts"]}
    assert mounts.keys() == {"/tmp", cache}
    assert {"name": mounts[cache], "emptyDir": {}} in pod["volumes"]
    assert copier["command"][-2] == f"{cache}/."
    assert copier["volumeMounts"] == [{"name": mounts[cache], "mountPath": copier["command"][-1]}]
    assert copier["image"] == server["image"]
    assert server["resources"]["limits"].keys() == {"cpu", "memory", "nvidia.com/gpu"}


def test_prometheus_may_watch_what_it_discovers():
    account, role, binding = yaml.safe_load_all(
        (DEPLOY / "kubernetes/prometheus-rbac.yaml").read_text()
    )
    [job] = yaml.safe_load((DEPLOY / "monitoring/prometheus.yaml").read_text())["scrape_configs"]
    [discovery], [rule] = job["kubernetes_sd_configs"], role["rules"]
    assert discovery["namespaces"] == {"own_namespace": True}  # A Role reaches no further.
    assert rule["resources"] == [discovery["role"] + "s"]
    assert {"list", "watch"} <= set(rule["verbs"])
    assert binding["roleRef"]["name"] == role["metadata"]["name"]
    assert binding["subjects"][0]["name"] == account["metadata"]["name"]


def test_the_shell_scripts_lint():
    assert run("shellcheck", DEPLOY / "healthcheck", ".ci/tools") == ""


def test_compose_publishes_only_on_loopback():
    services = json.loads(run(*COMPOSE, FIRSTWORD_TOKEN="secret"))["services"]
    assert {port["host_ip"] for s in services.values() for port in s["ports"]} == {"127.0.0.1"}


def test_compose_asks_for_a_token():
    done = attempt(*COMPOSE, FIRSTWORD_TOKEN="")
    assert done.returncode
    assert "FIRSTWORD_TOKEN" in done.stderr


def test_the_systemd_unit_verifies(tmp_path):
    unit = tmp_path / "firstword.service"
    text = (DEPLOY / unit.name).read_text()
    unit.write_text(text.replace("/opt/firstword/bin", str(Path(sys.executable).parent)))
    done = attempt("systemd-analyze", "verify", unit)
    assert done.returncode == 0, done.stderr
    assert unit.name not in done.stderr  # An unknown setting is only a warning.


def test_the_manifests_fit_the_schemas():
    manifests = sorted((DEPLOY / "kubernetes").glob("*.yaml"))
    resources = sum(len(re.findall("^kind:", path.read_text(), re.M)) for path in manifests)
    assert run("kubernetes-validate", "--strict", *manifests).count(" passed ") == resources


def test_haproxy_accepts_a_pool_found_by_dns():
    run("haproxy", "-c", "-dW", "-f", DEPLOY / "haproxy.cfg", FIRSTWORD_POOL="localhost:50051")


def test_every_variable_is_a_real_setting():
    files = [*DOCKERFILES, ROOT / "docs/running/deployment.md", *DEPLOY.rglob("*.*")]
    files = [path for path in files if path.suffix != ".whl"]  # Built there for the add-on.
    used = {name for path in files for name in re.findall(r"FIRSTWORD_[A-Z_]+", path.read_text())}
    assert used - NOT_FLAGS <= {option.envvar for option in serve.command.params}


def test_the_health_check_follows_the_server(tmp_path):
    path = tmp_path / "serving"

    def healthy():
        return not attempt("sh", DEPLOY / "healthcheck", FIRSTWORD_HEALTH_FILE=str(path)).returncode

    assert not healthy()
    with Server("--health-file", path, env={"FIRSTWORD_TOKEN": "a-token-for-this-test"}) as server:
        eventually(healthy)
        server.process.send_signal(signal.SIGSTOP)
        os.waitpid(server.process.pid, os.WUNTRACED)
        os.utime(path, (time.time() - 11,) * 2)
        healthy_while_hung = healthy()
        server.process.send_signal(signal.SIGCONT)
        assert not healthy_while_hung
        eventually(healthy)
    assert not healthy()


@pytest.mark.parametrize("python", ["3.11", "3.13"])  # Debian 12's and 13's.
def test_every_default_dependency_has_an_aarch64_wheel(python):
    """uv, because pip would judge the dependencies' markers by this machine."""
    target = ("--python-platform", "aarch64-manylinux_2_36", "--python-version", python)
    wheels_only = ("--only-binary", ":all:")
    pins = run("uv", "pip", "compile", "pyproject.toml", *target, *wheels_only)
    assert "onnxruntime==" in pins
