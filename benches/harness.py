"""What the benchmarks share: a simulated phone, the daemon and mobile-mcp on it, MCP clients, and Markdown tables."""

import argparse
import fcntl
import json
import os
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from clients import Client, HttpClient, StdioClient

ROOT = Path(__file__).resolve().parent.parent
PEER = ROOT / "benches/peer"
PEER_NAME = "mobile-mcp 1.0.4"
PEER_DEVICE = {"device": "127.0.0.1:37123"}
TOKEN = "a-token-for-benchmarks-only"


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    release = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
    parser.add_argument("--daemon", type=existing, default=str(release / "android-mcpd"), metavar="BINARY")
    parser.add_argument("--phone", type=existing, default=str(release / "simulated-phone"), metavar="BINARY")
    parser.add_argument("--screens", type=existing, metavar="FOLDER", help="captures to replay: NAME.xml and NAME.png")
    return parser


def existing(path: str) -> Path:
    if not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist (binaries: cargo build --release --workspace)")
    return Path(path).resolve()


def install_peer() -> None:
    """Needs the network, so it comes before isolate()."""
    if not (PEER / "node_modules/@mobilenext/mobile-mcp").exists():
        # It follows the lock too. `npm ci` would refuse one that lacks mobilecli's builds for other platforms.
        install = ["npm", "install", "--no-save", "--silent", "--ignore-scripts"]
        subprocess.run(install, cwd=PEER, check=True, stdout=sys.stderr)


def isolate() -> None:
    """Restarts this script with only a loopback of its own, in a pid namespace that ends whatever it leaves running."""
    if os.getpid() != 1:
        user = [] if os.getuid() == 0 else ["--map-current-user", "--keep-caps"]
        namespaces = ["--net", "--pid", "--mount-proc", "--kill-child"]
        os.execvp("unshare", ["unshare", *user, *namespaces, sys.executable, *sys.argv])
    set_flags, up = 0x8914, 1
    with socket.socket() as control:
        fcntl.ioctl(control, set_flags, struct.pack("16sH22x", b"lo", up))


@dataclass(frozen=True)
class Phone:
    binary: Path
    folder: Path

    def do(self, command: str, *arguments: str | Path) -> bytes:
        """Runs a sub-command of simulated-phone."""
        return subprocess.check_output([self.binary, command, self.folder, *arguments])

    def shell(self, name: str, *arguments: str | Path) -> bytes:
        """Runs one of the phone's commands as the shell user."""
        return self.do("run", "shell", self.folder / "system/bin" / name, *arguments)

    def environment(self, uid: str) -> dict[str, str]:
        variables: dict[str, str] = json.loads(self.do("env", uid))
        return {**variables, "PATH": os.environ["PATH"]}

    def captures(self, folder: Path | None) -> list[Path]:
        """The dumps in a folder or, with none, dumps and pictures of the simulated screens."""
        if folder is None:
            folder = self.folder / "captures"
            folder.mkdir(exist_ok=True)
            for screen in ("settings", "list", "form", "crashy", "launcher"):
                self.do("show", screen)
                self.shell("uiautomator", "dump", folder / f"{screen}.xml")
                self.shell("screencap", folder / f"{screen}.png")
        return sorted(folder.glob("*.xml"))

    def replay(self, dumps: Sequence[Path], advance: str = "never") -> None:
        """Shows these dumps, each with the PNG of its name if there is one."""
        files = [file for dump in dumps for file in (dump, dump.with_suffix(".png")) if file.exists()]
        self.do("replay", "--advance", advance, *files)


@contextmanager
def simulated_phone(binary: Path) -> Iterator[Phone]:
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        # Under a real root the worker becomes the shell user, who must be able to get in.
        os.chmod(folder, 0o755)
        phone = Phone(binary, Path(folder))
        phone.do("create")
        yield phone


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    client: Client
    # From starting the process to the answer to `initialize`.
    start_ms: float
    port: int = 0

    def memory_mib(self, field: str = "VmRSS") -> float:
        return memory_mib(self.process.pid, field)


def memory_mib(pid: int, field: str = "VmRSS") -> float:
    """A process's resident memory, or with VmHWM its peak."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) / 1024


@contextmanager
def running(command: Sequence[str | Path], environment: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=log) as process,
    ):
        try:
            yield process
        except Exception:
            log.seek(0)
            sys.stderr.buffer.write(log.read()[-2000:])
            raise
        finally:
            process.terminate()


@contextmanager
def stdio_server(command: Sequence[str | Path], environment: dict[str, str]) -> Iterator[Server]:
    began = time.perf_counter()
    with running(command, environment) as process:
        client = StdioClient(process).initialize()
        yield Server(process, client, (time.perf_counter() - began) * 1000)


@contextmanager
def daemon(binary: Path, phone: Phone, *flags: str, uid: str = "shell", http: bool = False) -> Iterator[Server]:
    """The daemon, over stdio unless `http` is set."""
    environment = {**phone.environment(uid), "ANDROID_MCPD_TOKEN": TOKEN}
    if not http:
        with stdio_server([binary, "--mode", "stdio", *flags], environment) as server:
            yield server
        return
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    began = time.perf_counter()
    with running([binary, "--port", str(port), *flags], environment) as process:
        while True:
            try:
                client = HttpClient(port, TOKEN).initialize()
                break
            except ConnectionRefusedError:
                if process.poll() is not None:
                    raise
                time.sleep(0.0002)
        yield Server(process, client, (time.perf_counter() - began) * 1000, port)


@contextmanager
def peer(phone: Phone) -> Iterator[Server]:
    """mobile-mcp over stdio, with the simulated adb. Its tools take PEER_DEVICE. Call isolate() first."""
    assert os.getpid() == 1, "mobile-mcp looks for devices and leaves a process behind, so it runs only isolated"
    phone.do("launcher", "adb", "granted")
    # It tries to install its resident helper on every call, which cannot run here. Let that fail at the first step.
    phone.do("refuse", "adb push")
    environment = phone.environment("app")
    # It takes adb from the SDK's folder.
    sdk = phone.folder / "sdk"
    if not sdk.exists():
        (sdk / "platform-tools").mkdir(parents=True)
        (sdk / "platform-tools/adb").symlink_to(Path(environment["PREFIX"]) / "bin/adb")
    environment |= {"ANDROID_HOME": str(sdk), "MOBILEMCP_DISABLE_TELEMETRY": "1"}
    with stdio_server(["node", PEER / "node_modules/@mobilenext/mobile-mcp/lib/index.js"], environment) as server:
        yield server


def timed_ms(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def interleaved_ms(actions: Sequence[Callable[[], object]], rounds: int, warm_up: int = 3) -> list[float]:
    """Each action's median time. They take turns, so that a change in the machine's load falls on all alike."""
    times = [[timed_ms(action) for action in actions] for _ in range(warm_up + rounds)]
    return [statistics.median(column) for column in zip(*times[warm_up:], strict=True)]


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()
