"""What people ask for, as the calls that an agent makes through the official Python client, checked on the phone."""

import json
import shutil
from datetime import UTC, datetime, time, timedelta, timezone

from client import ref

CRASHY = "com.example.crashy"
CROWD = {"seed": 7, "generate": {"contacts": 500, "messages": 500, "events": 30}}


def uids_of(rig, program):
    return {command["uid"] for command in rig.read("commands") if command["argv"][0] == program}


def effects(rig):
    return [json.loads(line) for line in (rig.phone.folder / "simulation/effects.jsonl").read_text().splitlines()]


def at_noon(rig):
    """Moves the phone to a zone in which it is about noon, so that tomorrow stays the same day for a whole test."""
    hours = 12 - datetime.now(UTC).hour
    rig.phone.do("set", json.dumps({"properties": {"persist.sys.timezone": f"Etc/GMT{-hours:+d}"}}))
    return timezone(timedelta(hours=hours)), hours


def in_a_pocket(rig):
    rig.phone.do("set", json.dumps({"ui": {"lock": "Pin", "locked": True, "awake": False}}))
    rig.seed({})
    rig.serve_in_termux("--enable", "organizer")
    return rig.connect()


def stored(rig, name):
    return json.loads((rig.phone.folder / f"simulation/{name}.json").read_text())


def test_how_much_battery_is_left(rig):
    rig.phone.do("set", '{"battery": {"level": 18}}')
    rig.serve("--privilege", "none", uid="app")
    assert "18%" in rig.connect().ok("get_device_info")
    assert uids_of(rig, "termux-api") == {"App"}


def test_text_zhang_san_that_i_am_nearly_home(rig):
    rig.seed(CROWD | {"contacts": [{"name": "Zhang San", "number": "+86 138 0013 8000"}]})
    rig.serve("--privilege", "none", "--enable", "personal,messaging", uid="app")
    assert "+8613800138000" in rig.connect().ok("send_sms", to="Zhang San", text="I'm nearly home")
    assert effects(rig) == [{"effect": "sms", "to": "+8613800138000", "text": "I'm nearly home", "slot": None}]
    assert uids_of(rig, "termux-api") == {"App"}


def test_what_is_on_my_calendar_tomorrow(rig):
    zone, hours = at_noon(rig)
    today = datetime.now(zone).date()

    def event(title, days, at, length, **more):
        begin = datetime.combine(today + timedelta(days), at).timestamp()
        return {"title": title, "begin": int(begin * 1000), "end": int((begin + length * 60) * 1000), **more}

    events = [
        event("Daily briefing", -10, time(9, tzinfo=zone), 30, every_days=1),
        event("Founders' day", 1, time(0, tzinfo=UTC), 24 * 60, all_day=True),
        event("Late tonight", 0, time(23, tzinfo=zone), 30),
        event("The day after", 2, time(0, 15, tzinfo=zone), 30),
    ]
    rig.seed(CROWD | {"events": events})
    rig.serve_in_termux("--enable", "personal")
    reply = rig.connect().ok("list_calendar_events", date="tomorrow")
    tomorrow = today + timedelta(1)
    assert f'{tomorrow} 09:00{hours:+03d}:00 to 09:30 "Daily briefing"' in reply
    assert f'{tomorrow} all day "Founders\' day"' in reply
    assert "Late tonight" not in reply and "The day after" not in reply
    assert uids_of(rig, "content") == {"Shell"}


def test_add_the_dentist_at_3(rig):
    zone, _ = at_noon(rig)
    client = in_a_pocket(rig)
    assert client.call("add_calendar_event", title="Dentist", start="at 3").failed
    for _ in range(2):
        assert ' to 16:00 "Dentist"' in client.ok("add_calendar_event", title="Dentist", start="3 pm")
    [event] = stored(rig, "calendar")["events"]
    three = datetime.combine(datetime.now(zone).date(), time(15, tzinfo=zone))
    assert (event["title"], int(event["dtstart"])) == ("Dentist", three.timestamp() * 1000)
    assert rig.read("state")["ui"]["locked"]


def test_wake_me_at_7(rig):
    zone, _ = at_noon(rig)
    reply = in_a_pocket(rig).ok("set_alarm", time="7 am")
    assert reply.startswith("Set an alarm") and f"{datetime.now(zone).date() + timedelta(1)} 07:00" in reply
    [alarm] = stored(rig, "clock-apps")["alarms"]
    assert (alarm["hour"], alarm["minutes"], alarm["days"]) == (7, 0, [])
    assert rig.read("state")["ui"]["locked"]


def test_install_my_app_and_find_out_why_it_crashes(rig, tmp_path):
    shutil.copy(rig.phone.folder / f"data/app/{CRASHY}-1/base.apk", tmp_path / "app-debug.apk")
    rig.phone.shell("pm", "uninstall", CRASHY)
    rig.serve_in_termux("--enable", "manage", "--files-root", tmp_path)
    client = rig.connect()
    assert client.call("launch_app", app=CRASHY).failed

    assert CRASHY in client.ok("install_app", path="app-debug.apk")
    first_screen = client.ok("launch_app", app=CRASHY)
    assert CRASHY in rig.read("state")["processes"]
    tapped = client.call("tap_screen", ref=ref(first_screen, "Crash"))
    assert tapped.failed and "crashed" in tapped.text
    assert CRASHY not in rig.read("state")["processes"]

    report = client.ok("get_crashes", app_package=CRASHY)
    assert report.index("NullPointerException") < report.index("Cart.total(Cart.kt:42)")
    assert "FATAL EXCEPTION" in client.ok("get_logcat_output", app_package=CRASHY, log_level="ERROR")
