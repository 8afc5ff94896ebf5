"""One way to work each official SDK, so that any scenario can run through any of them.

Each runs as a process of its own, since their versions cannot share one. It reads a line of JSON that says how to reach
the server and prints the agreed revision; then it answers each [method, params] line with the result that it parsed.
Given a callback address and no headers, it signs in: it prints {"open": PAGE}, and reads where the browser ended.
"""

import base64
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "sdks"
SDKS = {
    "python-1": [os.environ["MCP1_PYTHON"], FOLDER / "python_sdk.py"],
    "python-2": [sys.executable, FOLDER / "python_sdk.py"],
    "typescript-1": ["node", FOLDER / "typescript_sdk.js", "1"],
    "typescript-2": ["node", FOLDER / "typescript_sdk.js", "2"],
}


def ref(outline, label):
    """The ref of the control with this label."""
    found = re.search(rf'@(\d+) .*"{re.escape(label)}"', outline)
    assert found, outline
    return found[1]


@dataclass
class Reply:
    failed: bool
    text: str
    media: list[tuple[str, bytes]]


class Client:
    def __init__(self, sdk, server, sign_in=None):
        self.process = subprocess.Popen(SDKS[sdk], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.revision = self._exchange(server)
        if sign_in:
            self.revision = self._exchange(sign_in(self.revision["open"]))

    def request(self, method, **params):
        return self._exchange([method, params])

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        parts = result["content"]
        return Reply(
            failed=result.get("isError", False),
            text="\n".join(part["text"] for part in parts if part["type"] == "text"),
            media=[(part["mimeType"], base64.b64decode(part["data"])) for part in parts if "data" in part],
        )

    def ok(self, tool, /, **arguments):
        """The text of a call that must succeed."""
        reply = self.call(tool, **arguments)
        assert not reply.failed, reply.text
        return reply.text

    def close(self):
        self.process.stdin.close()
        try:
            assert self.process.wait(90) == 0, "the SDK did not end cleanly"
        finally:
            self.process.kill()
            self.process.stdout.close()

    def _exchange(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            raise ConnectionError(f"The SDK gave up with status {self.process.wait()}; its stderr says why.")
        return json.loads(line)
