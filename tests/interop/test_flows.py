"""An agent's run through Notes, saved and replayed through the official Python client."""

import json

EMPTY_FORM = {"title": "", "password": "", "agreed": False, "submissions": 0}


def test_a_saved_run_passes_twenty_times_and_fails_when_the_app_is_broken(rig):
    rig.serve("--enable", "flows")
    client = rig.connect()
    client.ok("launch_app", app="Notes")
    client.ok("send_text", text="Title", text_to_send="买牛奶")
    client.ok("send_text", text="Password", text_to_send="hunter2")
    client.ok("tap_screen", text="I agree")
    client.ok("tap_screen", text="Submit")
    assert "hunter2" not in client.ok("save_flow", name="note", variables=["TITLE=买牛奶"])

    for run in range(20):
        size = [720, 1900] if run % 2 else None
        faults = {"SilentApp": None} if run >= 10 else {}
        state = {"ui": {"form": EMPTY_FORM}, "display": {"override_size": size}, "faults": faults}
        rig.phone.do("set", json.dumps(state))
        assert "passed" in client.ok("run_flow", name="note", variables=[f"PASSWORD=secret {run}"])
        form = rig.read("state")["ui"]["form"]
        assert [form[name] for name in EMPTY_FORM] == ["买牛奶", f"secret {run}", True, 1]

    rig.phone.do("set", json.dumps({"ui": {"form": EMPTY_FORM}, "faults": {"InjectionRefused": None}}))
    reply = client.call("run_flow", name="note", variables=["PASSWORD=secret"])
    assert reply.failed and "note.yaml:" in reply.text and "I agree" in reply.text
