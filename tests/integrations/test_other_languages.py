"""docs/guides/grpc-clients.md, with each language's own gRPC library."""

import asyncio
import base64
import json
import re
import shutil
import subprocess
from pathlib import Path

import grpc
import pytest

from firstword.settings import DEFAULT_VOICE
from tests.client.scripted_server import ScriptedServer
from tests.doc_examples import ROOT, doc_example
from tests.servers import clean_environment

PAGE = "docs/guides/grpc-clients.md"
NODE_CLIENT = ROOT / "clients" / "node"
DEBIAN_GO_PATH = Path("/usr/share/gocode")

# Each lists the voices at the address in its first argument, with the config in its second.
GO_MAIN = """package main

import (
    "context"
    "fmt"
    "os"

    "google.golang.org/grpc"
    "github.com/golang/protobuf/ptypes/empty"
)

func main() {
    conn, err := grpc.Dial(os.Args[1], append(firstwordOptions(os.Args[2]), grpc.WithInsecure())...)
    voices := &empty.Empty{}
    if err == nil {
        method := "/firstword.v1.SpeechService/ListVoices"
        err = conn.Invoke(context.Background(), method, &empty.Empty{}, voices)
    }
    if err != nil {
        panic(err)
    }
    fmt.Printf("%q", voices.XXX_unrecognized)
}
"""
CPP_MAIN = """
#include <grpcpp/generic/generic_stub.h>
#include <future>
#include <iostream>

int main(int, char** argv) {
  grpc::GenericStub stub(grpc::CreateCustomChannel(
      argv[1], grpc::InsecureChannelCredentials(), FirstwordArguments(argv[2])));
  grpc::ClientContext context;
  grpc::Slice slice;
  grpc::ByteBuffer request(&slice, 1), voices;
  std::promise<grpc::Status> status;
  stub.UnaryCall(&context, "/firstword.v1.SpeechService/ListVoices", {}, &request, &voices,
                 [&](grpc::Status result) { status.set_value(result); });
  if (!status.get_future().get().ok() || !voices.DumpToSingleSlice(&slice).ok()) return 1;
  std::cout << std::string(slice.begin(), slice.end());
}
"""


def need(what, present):
    if not present:
        pytest.skip(f"{what} is not installed")


def run(*command, cwd=ROOT, **variables):
    environment = clean_environment(**variables)
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def example(language, server):
    return doc_example(PAGE, language=language, replace={"127.0.0.1:50051": server.address})


def test_node(server, tmp_path):
    need("npm", shutil.which("npm"))
    quietly = ["--no-audit", "--no-fund", "--no-update-notifier"]
    run("npm", "install", *quietly, cwd=NODE_CLIENT)
    run("npm", "test", *quietly, cwd=NODE_CLIENT, SERVER_ADDRESS=server.address)
    (tmp_path / "package.json").write_text("{}")
    run("npm", "install", *quietly, NODE_CLIENT, cwd=tmp_path)
    (tmp_path / "example.mjs").write_text(example("js", server))
    printed = run("node", "example.mjs", cwd=tmp_path)
    assert "bytes at 24000" in printed
    assert "Heard after a second: Hello" in printed


def test_grpcurl_by_reflection(server):
    need("grpcurl", shutil.which("grpcurl"))
    printed = run("sh", "-ec", example("sh", server))
    voices, *responses = map(json.loads, re.split(r"(?m)(?<=^\})\n(?=\{)", printed))
    assert voices["voices"][0]["name"] == responses[0]["started"]["voice"]
    assert any(b"".join(base64.b64decode(response.get("audio", "")) for response in responses))
    assert "Hello there, how are you?" in responses[-1]["ended"].values()


def build_go(folder):
    present = shutil.which("go") and (DEBIAN_GO_PATH / "src/google.golang.org/grpc").exists()
    need("golang-go with golang-google-grpc-dev", present)
    (folder / "options.go").write_text("package main\n" + doc_example(PAGE, language="go"))
    (folder / "main.go").write_text(GO_MAIN)
    run("go", "build", "-o", "program", cwd=folder, GO111MODULE="off", GOPATH=str(DEBIAN_GO_PATH))


def build_cpp(folder):
    need("g++ with libgrpc++-dev", shutil.which("g++") and Path("/usr/include/grpcpp").exists())
    (folder / "main.cc").write_text(doc_example(PAGE, language="cpp") + CPP_MAIN)
    libraries = run("pkg-config", "--libs", "grpc++").split()
    run("g++", "-std=c++17", "main.cc", "-o", "program", *libraries, cwd=folder)


class RestartingServer(ScriptedServer):
    refusals = 2

    async def ListVoices(self, request, context):
        self.refusal = grpc.StatusCode.UNAVAILABLE if self.refusals else None
        self.refusals -= 1
        return await super().ListVoices(request, context)


@pytest.mark.parametrize("build", [build_go, build_cpp])
async def test_settings_are_accepted_and_retry(server, tmp_path, build):
    build(tmp_path)
    config = doc_example(PAGE, language="json")

    async def voices_at(address):
        # Debian has an old grpc-go, which retries only with this variable.
        program = tmp_path / "program"
        return await asyncio.to_thread(run, program, address, config, GRPC_GO_RETRY="on")

    assert DEFAULT_VOICE in await voices_at(server.address)
    restarting = RestartingServer("127.0.0.1:0")
    await restarting.start()
    try:
        assert "scripted" in await voices_at(restarting.address)
    finally:
        await restarting.stop()
