import socket
import ssl
import stat
from pathlib import Path

import aiohttp
import grpc
import pytest
import trustme
from grpc_reflection.v1alpha import reflection_pb2_grpc

from firstword.errors import FirstwordError, Status
from firstword.server import Server
from firstword.transports.endpoints import Endpoint
from firstword.transports.security import Security, Tls
from firstword_client import AsyncClient
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc
from tests.operations.support import ANY_PORT, EVERY_PORT, eventually, logged, running, settings

TOKEN = "correct-horse"
WRONG = [None, "", "Bearer", "Bearer correct", f"Bearer {TOKEN}x", TOKEN, f"Basic {TOKEN}"]


async def grpc_codes(address, authorization):
    metadata = [] if authorization is None else [("authorization", authorization)]
    async with grpc.aio.insecure_channel(address) as channel:
        speech = speech_pb2_grpc.SpeechServiceStub(channel)
        reflection = reflection_pb2_grpc.ServerReflectionStub(channel)
        calls = [
            speech.ListVoices(wire.ListVoicesRequest(), metadata=metadata),
            speech.Synthesize(iter([]), metadata=metadata),
            reflection.ServerReflectionInfo(iter([]), metadata=metadata),
        ]
        return {await call.code() for call in calls}


async def test_every_grpc_method_but_health_needs_the_token():
    async with running(token=TOKEN, metrics=ANY_PORT) as live:
        for authorization in WRONG:
            codes = await grpc_codes(live.address, authorization)
            assert codes == {grpc.StatusCode.UNAUTHENTICATED}, authorization
        assert await grpc_codes(live.address, f"bearer {TOKEN}") == {grpc.StatusCode.OK}
        assert await live.grpc_health()
        async with AsyncClient(live.address, token=TOKEN) as client:
            assert [pcm async for pcm in client.speak("Hello there.")]
        figures = await live.scrape(Authorization=f"Bearer {TOKEN}")
        assert figures["firstword_refusals_total unauthenticated"] == 3 * len(WRONG)


async def test_every_http_path_but_health_and_the_page_needs_the_token():
    async with running(token=TOKEN, **EVERY_PORT) as live, aiohttp.ClientSession() as session:

        async def status(method, url, authorization=None):
            headers = {} if authorization is None else {"Authorization": authorization}
            async with session.request(method, url, headers=headers, json={"input": "Hi"}) as page:
                return page.status

        closed = [
            ("POST", live.url("http", "/v1/audio/speech")),
            ("GET", live.url("http", "/v1/audio/voices")),
            ("GET", live.url("http", "/v1/models")),
            ("GET", live.url("http", "/v1/audio/models")),
            ("GET", live.url("metrics", "/metrics")),
        ]
        for method, url in closed:
            assert {await status(method, url, wrong) for wrong in [*WRONG, "Bearer é"]} == {401}
            assert await status(method, url, f"Bearer {TOKEN}") == 200
        for port, path in (("http", "/health"), ("metrics", "/health"), ("http", "/")):
            assert await status("GET", live.url(port, path)) == 200


async def test_a_flag_opens_the_lists_that_open_webui_asks_for():
    async with (
        running(token=TOKEN, http=ANY_PORT, public_lists=True) as live,
        aiohttp.ClientSession(live.url("http", "")) as session,
    ):
        [voice] = (await (await session.get("/v1/audio/voices")).json())["voices"]
        [model] = (await (await session.get("/v1/audio/models")).json())["models"]
        assert (voice["id"], voice["name"], model["id"]) == ("fake", "fake", "firstword")
        assert (await session.get("/v1/models")).ok
        for path in ("/v1/audio/speech", "/dev/captioned_speech"):
            assert (await session.post(path, json={"input": "Hi."})).status == 401


async def test_a_browser_gives_the_token_as_a_subprotocol(caplog):
    origin = "https://app.example"
    async with (
        running(token=TOKEN, http=ANY_PORT, allowed_origins=[origin]) as live,
        aiohttp.ClientSession(headers={"Origin": origin}) as session,
    ):
        url, offer = live.url("http", "/v1/synthesize"), f"bearer.{TOKEN.encode().hex()}"
        for wrong in ([], ["bearer."], ["bearer.zz"], ["bearer.ff"], [offer[:-2]]):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="401"):
                await session.ws_connect(url, protocols=["firstword.v1", *wrong])
        async with session.ws_connect(url, protocols=["firstword.v1", offer]) as connection:
            assert connection.protocol == "firstword.v1"
        await (await session.ws_connect(url, protocols=[offer])).close()
        assert (await session.options(live.url("http", "/v1/audio/speech"))).status == 204
    assert offer not in caplog.text


def test_a_token_that_no_client_could_send_is_refused():
    with pytest.raises(FirstwordError, match="printable ASCII"):
        Security("two\nlines")


@pytest.fixture
def names(monkeypatch):
    """Made-up host names, which no resolver is asked about."""
    table = {"near.test": ["::1", "127.0.0.1"], "far.test": ["::1", "192.0.2.1"]}
    real = socket.getaddrinfo

    def look_up(host, *arguments, **options):
        options["flags"] = socket.AI_NUMERICHOST
        return [each for ip in table.get(host, [host]) for each in real(ip, *arguments, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


@pytest.mark.parametrize(
    "address", ["127.0.0.1:1", "127.8.9.1:1", "[::1]:1", "[::ffff:127.0.0.1]:1", "near.test:1"]
)
def test_loopback_needs_no_authentication(names, address):
    assert Endpoint("--wyoming", address, Security(), authenticates=False).is_local


@pytest.mark.parametrize("address", ["0.0.0.0:1", "0:1", "[::]:1", "192.0.2.1:1", "far.test:1"])
def test_other_addresses_need_authentication_or_the_operators_word(names, address, pki):
    for enough in (Security(TOKEN), Security(tls=pki.tls(True)), Security("", None, True)):
        Endpoint("--listen", address, enough, authenticates=True)
    for too_little in (Security(""), Security(tls=pki.tls(False))):
        with pytest.raises(FirstwordError, match="--allow-unauthenticated"):
            Endpoint("--listen", address, too_little, authenticates=True)


@pytest.mark.parametrize(
    "chosen",
    [
        {"listen": "0.0.0.0:0"},
        {"wyoming": "tcp://0.0.0.0:0"},
        {"http": "[::]:0"},
        {"metrics": "0.0.0.0:0"},
        {"wyoming": "0.0.0.0:0", "token": TOKEN},
    ],
)
async def test_every_port_is_guarded(chosen):
    with pytest.raises(FirstwordError, match=f"--{next(iter(chosen))} .* beyond loopback"):
        Server(settings(**chosen))


@pytest.mark.parametrize(
    "address",
    ["50051", ":50051", "::1", "127.0.0.1:70000", "127.0.0.1:1/x", "unix:", "http://[::1]:1"],
)
async def test_what_is_not_an_address_is_refused(names, address):
    with pytest.raises(FirstwordError, match="is malformed: give --listen HOST:PORT"):
        Server(settings(listen=address, allow_unauthenticated=True))


async def test_an_unknown_host_is_told_from_a_malformed_address(names):
    with pytest.raises(FirstwordError, match="unknown host"):
        Server(settings(listen="nowhere.test:1"))


@pytest.mark.parametrize("flag", ["listen", "http", "wyoming", "metrics"])
@pytest.mark.parametrize("host", ["127.0.0.1", "near.test"])
async def test_a_port_in_use_is_an_error(names, flag, host):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        address = f"{host}:{other.getsockname()[1]}"
        with pytest.raises(FirstwordError, match=f"in use.*--{flag}"):
            Server(settings(**{flag: address}))


@pytest.mark.parametrize("flag", ["listen", "http", "wyoming"])
async def test_a_unix_socket_is_closed_to_other_users_and_to_a_second_server(tmp_path, flag):
    path = tmp_path / "socket"
    with socket.socket(socket.AF_UNIX) as killed_server:
        killed_server.bind(str(path))
    async with running(**{flag: f"unix://{path}"}) as live:
        assert stat.S_IMODE(path.stat().st_mode) == 0o660
        with pytest.raises(FirstwordError, match="in use"):
            Server(settings(**{flag: f"unix:{path}"}))
        assert (await live.say("Still here."))[1]


@pytest.mark.parametrize("voice", ["en_US-john-medium", "af_heart", __file__, "../fake.onnx"])
async def test_a_request_cannot_load_a_voice(voice):
    async with running() as live:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("firstword.voice_loader.load_engine", pytest.fail)
            ended, _ = await live.say("Hello.", voice=voice)
        assert ended.error_code == Status.NOT_FOUND


class Pki:
    def __init__(self, folder):
        self.files = {name: Path(folder, name) for name in ("tls_cert", "tls_key", "tls_client_ca")}
        self.clients = trustme.CA()
        self.clients.cert_pem.write_to_path(self.files["tls_client_ca"])
        self.renew()

    def renew(self):
        self.authority = trustme.CA()
        issued = self.authority.issue_cert("127.0.0.1")
        issued.cert_chain_pems[0].write_to_path(self.files["tls_cert"])
        issued.private_key_pem.write_to_path(self.files["tls_key"])

    def settings(self, mutual):
        return dict(list(self.files.items())[: 2 + mutual])

    def tls(self, mutual):
        return Tls(*self.settings(mutual).values())


@pytest.fixture
def pki(tmp_path):
    return Pki(tmp_path)


async def reachable(live, authority=None, client=None):
    """Whether gRPC, HTTP and the metrics answer. With no authority, in the clear."""
    credentials, context, answers = None, True, []
    if authority:
        pair = [client.private_key_pem, client.cert_chain_pems[0]] if client else []
        credentials = grpc.ssl_channel_credentials(
            *(x.bytes() for x in [authority.cert_pem, *pair])
        )
        context = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
        if client:
            client.configure_cert(context)
    try:
        answers.append(bool((await live.say("Hello.", credentials=credentials))[1]))
    except grpc.aio.AioRpcError:
        answers.append(False)
    async with aiohttp.ClientSession() as session:
        for port, path in (("http", "/v1/models"), ("metrics", "/metrics")):
            try:
                url = live.url(port, path, "https" if authority else "http")
                answers.append((await session.get(url, ssl=context)).ok)
            except aiohttp.ClientError:
                answers.append(False)
    return set(answers)


async def test_tls_covers_every_port_and_a_renewed_certificate_is_taken_up(pki, caplog):
    async with running(**EVERY_PORT, **pki.settings(mutual=False)) as live:
        first = pki.authority
        assert await reachable(live, first) == {True}
        assert await reachable(live) == {False}

        pki.renew()
        key = pki.files["tls_key"].read_bytes()
        first.private_key_pem.write_to_path(pki.files["tls_key"])
        live.server.reload.set()
        assert (
            "--tls-key" in (await eventually(lambda: logged(caplog, "reload failed")))[0]["cause"]
        )
        assert await reachable(live, first) == {True}

        pki.files["tls_key"].write_bytes(key)
        live.server.reload.set()
        await eventually(lambda: logged(caplog, "reloaded"))
        assert await reachable(live, pki.authority) == {True}
        assert await reachable(live, first) == {False}


async def test_mutual_tls_admits_only_its_authoritys_clients(pki):
    async with running(**EVERY_PORT, **pki.settings(mutual=True)) as live:
        assert await reachable(live, pki.authority, pki.clients.issue_cert("robot")) == {True}
        assert await reachable(live, pki.authority, trustme.CA().issue_cert("robot")) == {False}
        assert await reachable(live, pki.authority) == {False}


@pytest.mark.parametrize("name", ["tls_cert", "tls_key", "tls_client_ca"])
async def test_bad_tls_files_are_named(pki, name):
    pki.files[name].write_text("not PEM")
    with pytest.raises(FirstwordError, match=f"--{name.replace('_', '-')}"):
        Server(settings(**pki.files))
    with pytest.raises(FirstwordError, match="both --tls-cert and --tls-key"):
        Server(settings(**{name: pki.files[name]}))
