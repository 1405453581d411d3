"""The MCP project's conformance suite and its Inspector, against the real commands."""

import asyncio
import hashlib
import json
import os
import shutil
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import pytest_asyncio
from filelock import FileLock

from tests.e2e.clients import TOOLGUN, write
from tests.editors.programs import TOOLS, editor
from tests.network.support import serving
from tests.support import isolate

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(600), pytest.mark.asyncio(loop_scope="module")]
HERE = Path(__file__).parent
LEGACY, MODERN = "2025-11-25", "2026-07-28"
# The others need a feature that toolgun does not offer, or a resource or prompt of a fixed name.
BOTH = """tools-list tools-call-simple-text tools-call-image tools-call-error
    tools-call-with-progress resources-list prompts-list server-sse-multiple-streams
    dns-rebinding-protection"""
SCENARIOS = {
    LEGACY: f"{BOTH} server-initialize server-session-lifecycle ping",
    MODERN: f"""{BOTH} server-stateless sep-2164-resource-not-found caching http-header-validation
        input-required-result-missing-input-response input-required-result-result-type
        input-required-result-unsupported-methods input-required-result-validate-input""",
}
NEED_SAMPLING = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
}
"""These checks of server-stateless call a tool that needs sampling. toolgun never samples."""


def install():
    """The folder of the two programs, and a PATH with the Node that they need."""
    path = f"{editor('nodejs').parent}{os.pathsep}{os.environ['PATH']}"
    lock = (HERE / "package-lock.json").read_bytes()
    folder = TOOLS / f"conformance-{hashlib.sha256(lock).hexdigest()[:12]}"
    with FileLock(TOOLS / "conformance.lock"):
        if not (folder / "node_modules/.package-lock.json").exists():
            names = ("package.json", "package-lock.json", ".npmrc")
            write(folder, {name: (HERE / name).read_bytes() for name in names})
            subprocess.run(["npm", "ci"], cwd=folder, env=os.environ | {"PATH": path}, check=True)
    return folder / "node_modules/.bin", path


async def add_token(served, reader, writer):
    """A proxy that changes nothing else, as the suite tests the Host header too."""

    async def carry(source, sink, old=b"", new=b""):
        with suppress(ConnectionError):
            while data := await source.read(1 << 20):
                sink.write(data.replace(old, new))
        sink.close()

    incoming, outgoing = await asyncio.open_connection("127.0.0.1", served.port)
    start = b" HTTP/1.1\r\n"
    header = f"Authorization: Bearer {served.token}\r\n".encode()
    await asyncio.gather(carry(reader, outgoing, start, start + header), carry(incoming, writer))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(tmp_path_factory):
    programs, path = await asyncio.to_thread(install)
    home, root, site = map(tmp_path_factory.mktemp, ("home", "addon", "site"))
    shutil.copy(HERE / "suite_tools.py", site)
    metadata = {
        "METADATA": "Name: suite\nVersion: 1\n",
        "entry_points.txt": "[toolgun.toolsets]\nsuite = suite_tools\n",
    }
    write(site / "suite-1.dist-info", metadata)

    async def run(program, *arguments):
        process = await asyncio.create_subprocess_exec(
            programs / program,
            *arguments,
            cwd=root,
            env=os.environ
            | {"PATH": path, "HOME": str(home), "MCP_INSPECTOR_SECRET_STORE": "memory"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        out, err = await process.communicate()
        return SimpleNamespace(code=process.returncode, out=out.decode(), err=err.decode())

    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, home)
        patch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
        async with serving(root, "--toolsets", "all") as served:
            proxy = await asyncio.start_server(partial(add_token, served), "127.0.0.1")
            url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}/mcp"
            yield SimpleNamespace(home=home, root=root, served=served, url=url, run=run)
            proxy.close()


@pytest.fixture
def toolgun_home(world):
    return world.home


@pytest.mark.parametrize(
    ("version", "scenario"),
    [(version, name) for version, names in SCENARIOS.items() for name in names.split()],
)
async def test_scenario(world, tmp_path, version, scenario):
    options = ("--url", world.url, "--spec-version", version, "--scenario", scenario)
    done = await world.run("conformance", "server", *options, "--output-dir", tmp_path)
    checks = [it for file in tmp_path.rglob("checks.json") for it in json.loads(file.read_bytes())]
    faults = {
        it["id"]: it.get("errorMessage") for it in checks if it["status"] in ("FAILURE", "WARNING")
    }
    assert faults.keys() == (NEED_SAMPLING if scenario == "server-stateless" else set()), faults
    assert any(it["status"] == "SUCCESS" for it in checks), done


@pytest.mark.parametrize("era", ["legacy", "modern"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_the_inspector_lists_and_calls_tools(world, tmp_path, transport, era):
    server = {"type": "http", "url": world.served.url, "headers": world.served.headers}
    if transport == "stdio":
        names = ("TOOLGUN_HOME", "TOOLGUN_WIKI_URL", "TOOLGUN_GAME", "PYTHONPATH")
        server = {
            "command": TOOLGUN[0],
            "args": [*TOOLGUN[1:], "mcp", "--toolsets", "all"],
            "env": {name: os.environ[name] for name in names},
        }
    write(tmp_path, {"mcp.json": json.dumps({"mcpServers": {"toolgun": server}})})

    async def inspect(method, *more):
        options = ("--config", tmp_path / "mcp.json", "--server", "toolgun", "--protocol-era", era)
        done = await world.run("mcp-inspector", "--cli", *options, "--method", method, *more)
        assert done.code == 0, done.err
        return json.loads(done.out), done.err

    listed, complaints = await inspect("tools/list", "--strict")
    assert {"lua_exec", "validate_map"} <= {it["name"] for it in listed["tools"]}
    assert "schema" not in complaints.lower()
    call = ("--tool-name", "lua_check", "--tool-arg", "code=if x then")
    result, _ = await inspect("tools/call", *call)
    assert "syntax-error" in result["content"][0]["text"]
