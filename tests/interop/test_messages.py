"""Hearing and answering on a locked phone, through the official Python client, checked on the phone."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

ANN = {"name": "Ann Lee", "number": "+12025550100"}


@pytest.fixture
def client(rig):
    rig.seed({"contacts": [ANN]})
    rig.phone.do("set", '{"api": 35, "ui": {"locked": true, "awake": false}}')
    rig.serve_in_termux("--enable", "personal,messaging")
    yield rig.connect()
    ui = rig.read("state")["ui"]
    assert ui["locked"] and not ui["awake"] and rig.read("events") == []


def journal(rig, name):
    path = rig.phone.folder / f"simulation/{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def until(holds):
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def waiting(rig, client, happen, **arguments):
    """The reply to a wait during which something happens."""
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(client.ok, "wait_for_message", timeout=45, **arguments)
        until(lambda: any(request.startswith("posted") for request in journal(rig, "bridge")))
        happen()
        return reply.result()


def cursor(reply):
    return reply.rsplit("since=", 1)[1]


def test_tell_me_the_code_when_it_comes(rig, client):
    def arrive():
        rig.phone.do("notify", json.dumps({"package": "com.tencent.mm", "title": "Bo", "text": "Lunch?"}))
        rig.phone.do("sms", "Bank", "Your code is 493817")

    reply = waiting(rig, client, arrive, query="code")
    assert reply.count("493817") == 1 and "Lunch" not in reply
    assert client.ok("wait_for_message", query="code", since=cursor(reply), timeout=0).startswith("No new message")
    until(lambda: sum(request.startswith("unlisten") for request in journal(rig, "bridge")) == 2)


def test_a_text_is_known_by_its_number_though_its_notification_has_a_name(rig, client):
    reply = waiting(rig, client, lambda: rig.phone.do("sms", ANN["number"], "Here"), **{"from": "202 555 0100"})
    assert 'SMS from "Ann Lee" +12025550100: "Here"' in reply


def test_reply_to_that_message(rig, client):
    rig.phone.do("sms", ANN["number"], "Are you coming?")
    [found] = re.findall(r'"Are you coming\?" id=(\w+), takes a reply', client.ok("list_notifications"))
    client.ok("act_on_notification", id=found, text="Yes, in ten minutes")
    assert client.call("act_on_notification", id=found, text="Yes, in ten minutes").failed
    [act] = journal(rig, "notification-acts")
    assert (act["title"], act["act"], act["text"]) == ("Ann Lee", "Reply", "Yes, in ten minutes")
