"""The protocol's own checkers: the Inspector, and the conformance scenarios that need no fixture tool."""

import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EVERY_TOOLSET = "alerts,personal,messaging,organizer,sensors,manage,files,files-write,shell,browser,maps,web"
SCENARIOS = {
    "2025-11-25": [
        "server-initialize",
        "ping",
        "tools-list",
        "resources-list",
        "prompts-list",
        "dns-rebinding-protection",
    ],
    "2026-07-28": [
        "tools-list",
        "resources-list",
        "prompts-list",
        "sep-2164-resource-not-found",
        "dns-rebinding-protection",
        "server-sse-multiple-streams",
        "http-header-validation",
        "server-stateless",
        "caching",
    ],
}


def run(rig, *command):
    home = rig.phone.folder / "laptop"
    home.mkdir(exist_ok=True)
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "TOKEN": rig.token}
    done = subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def inspect(rig, *options):
    inspector = HERE / "node_modules/.bin/mcp-inspector"
    return run(rig, inspector, "--cli", f"{rig.url}/mcp", "--header", f"Authorization: Bearer {rig.token}", *options)


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_finds_every_schema_portable(rig, era):
    rig.serve("--enable", EVERY_TOOLSET)
    done = inspect(rig, "--protocol-era", era, "--method", "tools/list", "--strict")
    assert {"get_ui_dump", "send_sms", "install_app"} <= {tool["name"] for tool in json.loads(done.stdout)["tools"]}
    # It exits with 0 after mere warnings.
    assert "warning" not in done.stderr.lower(), done.stderr


def test_the_inspector_calls_a_tool(rig):
    rig.serve()
    done = inspect(rig, "--method", "tools/call", "--tool-name", "get_properties", "--tool-arg", "prefix=ro.build")
    assert "ro.build.version.sdk" in json.loads(done.stdout)["content"][0]["text"]


@pytest.mark.parametrize(("revision", "scenario"), [(key, name) for key in SCENARIOS for name in SCENARIOS[key]])
def test_conformance(rig, revision, scenario):
    rig.serve()
    options = ["--scenario", scenario, "--spec-version", revision, "--expected-failures", HERE / "not-applicable.yml"]
    done = run(rig, "node", HERE / "sdks/conformance.js", f"{rig.url}/mcp", *options)
    assert "Passed: " in done.stdout and "Passed: 0/" not in done.stdout, done.stdout
