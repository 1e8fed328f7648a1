import json
import time
from contextlib import closing

import pytest

from repcam.config.load import load_config
from repcam.config.schema import NotifyConfig
from repcam.errors import InputError, RepcamError
from repcam.events import Alarm
from repcam.journal.shifts import Calendar
from repcam.messages import delivery, news, sink, tray
from repcam.messages.sink import MessageSink, send_test
from repcam.messages.tray import Contents, Message
from tests.rig import wait_for
from tests.rig.plant import config_of, ms
from tests.rig.receivers import Mailbox, Webhook

SHIFTS = [{"name": "early", "from": "06:00", "to": "14:00"}, {"name": "late", "from": "14:00", "to": "22:00"}]


def stopped(zone="press"):
    return Alarm("stopped", "raised", zone, 0, None, 61.0, 60.0)


@pytest.fixture
def quick(monkeypatch):
    """The child's work is done in this process."""
    monkeypatch.setattr(sink, "_EVERY_S", 0.02)
    monkeypatch.setattr(sink, "FIRST_RETRY_S", 0.05)
    monkeypatch.setattr(sink.Child, "ask", lambda _, job, result: delivery.work(delivery.Job(**job)))


def sink_of(plant):
    made = MessageSink(plant.journal, plant.folder)
    made.configure(plant.config, {})
    return closing(made)


def test_a_test_reaches_mail_a_webhook_and_ntfy():
    with Mailbox().start() as box, Webhook() as hook:
        for url in (box.url, hook.url, f"ntfy://{hook.host}/hall?mode=private"):
            send_test(NotifyConfig("phone", url))
    assert "This is a test" in box.texts()[0] and box.mails[0]["To"] == "owner@shop.example"
    assert ["This is a test" in post["message"] for post in hook.posts] == [True, True]
    assert hook.posts[1]["topic"] == "hall"


@pytest.mark.parametrize(
    "url", ["ntfy://{}/s3cr3t?mode=private", "json://ann:s3cr3t@{}/s3cr3t", "tgram://s3cr3t"]
)
def test_a_failure_never_shows_the_address(quick, url):
    with Webhook() as hook, pytest.raises(RepcamError, match="did not reach 'phone'") as failure:
        hook.status = 403
        send_test(NotifyConfig("phone", url.format(hook.host)))
    assert "s3cr3t" not in str(failure.value)


@pytest.mark.parametrize(
    "entry",
    [
        "{name: a, url: 'https://host/s3cr3t'}",
        "{name: 'ntfy://s3cr3t'}",
        "ntfy://s3cr3t",
        "{name: a, url: s3cr3t}",
    ],
)
def test_nor_does_a_mistake_in_the_config(tmp_path, entry):
    with pytest.raises(InputError) as failure:
        load_config(tmp_path / "config.yaml", f"notify: [{entry}]".encode())
    assert "s3cr3t" not in str(failure.value)


def test_a_name_stays_text_in_a_mail(plant, quick):
    with Mailbox().start() as box:
        receivers = [{"name": "plain", "url": box.url}, {"name": "rich", "url": f"{box.url}&format=html"}]
        plant.boot("2026-03-02 06:00", notify=receivers)
        with sink_of(plant) as messages:
            messages.send(stopped("<img src=x> :fire:"))
            wait_for(lambda: box.mails[1:])
    assert box.mails[0].get_content_type() == "text/plain"
    assert "<img" not in (html := box.mails[1].get_body(["html"]).get_content()) and "&lt;img" in html
    assert box.mails[0]["Subject"].endswith("<img src=x> :fire: has stood for 1 min 1 s")


def test_messages_wait_through_an_outage_and_a_kill_and_hold_up_no_one_else(plant, quick):
    with Webhook() as down, Webhook() as up:
        down.status, receivers = 503, [{"name": "down", "url": down.url}, {"name": "up", "url": up.url}]
        plant.boot("2026-03-02 06:00", notify=receivers)
        with sink_of(plant) as messages:
            for count, zone in enumerate(("press", "lathe"), 1):
                messages.send(stopped(zone))
                wait_for(lambda count=count: len(up.posts) == count)
            assert "'down' cannot be sent" in wait_for(lambda: messages.status().fault)
        plant.commit()
        plant.kill()
        plant.start(notify=receivers)
        down.status = 200
        with sink_of(plant) as messages:
            wait_for(lambda: down.posts)
    assert (
        down.posts[0]["message"]
        == "Mon 06:00 press has stood for 1 min 1 s\nMon 06:00 lathe has stood for 1 min 1 s"
    )
    assert len(up.posts) == 2 and "waiting" not in json.loads(plant.journal.note(tray.NOTE))


def test_a_flood_is_held_to_the_limit_and_then_goes_as_one(plant, quick, monkeypatch):
    with Webhook() as hook:
        plant.boot("2026-03-02 06:00", notify=[{"name": "phone", "url": hook.url}])
        with sink_of(plant) as messages:
            for count in range(1, sink.BURST + 1):
                messages.send(stopped())
                wait_for(lambda count=count: len(hook.posts) == count)
            wait_for(lambda: not messages._tray._contents.waiting)  # a post arrives before it is ticked off
            for _ in range(tray.MOST + 7):
                messages.send(stopped())
            time.sleep(0.3)
            assert len(hook.posts) == sink.BURST
            messages._channels[plant.config.notify[0]].clear_at -= sink.THEN_EVERY_S
            lines = wait_for(lambda: hook.posts[sink.BURST :])[0]["message"].splitlines()
    assert lines[0].startswith("7 older messages were dropped") and len(lines) == tray.MOST + 1


def test_a_receiver_gets_only_what_it_asks_for():
    contents, receivers = Contents(), [NotifyConfig("all", ""), NotifyConfig("boss", "", ("summaries",))]
    contents.add(Message("alarms", 0, "stopped"), receivers)
    assert len(contents.of("all")) == 1 and not contents.of("boss")


def test_only_a_fault_that_lasts_is_told_and_once():
    faults, told = news.Faults(), {}

    def follow(seconds, camera="ok", others=(), is_planned=True):
        return list(faults.follow(told, camera, others, 1000 * seconds, is_planned=is_planned))

    assert follow(0, "lost") == follow(100) == follow(110, "lost") == follow(200, "dark") == []
    assert follow(230, "lost") == ["Fault: the camera is lost, so nothing is counted"]
    assert follow(400, "lost") == follow(410) == follow(500, "lost") == follow(510) == []
    assert follow(630) == ["No longer so: the camera is lost, so nothing is counted"]
    assert follow(700, "dark", is_planned=False) == follow(9000, "dark", is_planned=False) == []
    assert follow(9100, others=["3 events wait"]) == []
    assert follow(9300, others=["40 events wait"]) == ["Fault: 40 events wait"]


def test_each_shift_is_summed_up_once_and_none_from_before_it_was_asked_for(berlin):
    contents, calendar = Contents(), Calendar(config_of(shifts=SHIFTS).shifts)

    def due(at):
        return [one.text for one in news.of_shifts(contents, calendar, ms(at))]

    assert due("2026-03-02 13:00") == due("2026-03-02 14:00:30") == []
    assert due("2026-03-02 14:01") == ["Shift early"] and due("2026-03-02 14:02") == []
    assert due("1970-01-02 00:00") == due("2026-03-02 14:03") == []
    assert due("2026-03-03 06:00") == ["Shift late"]
    assert len(due("2026-04-01 06:00")) == 3
    calendar = Calendar()
    assert (
        due("2026-04-01 23:59") == [] and due("2026-04-02 00:01") == ["Day"] and due("2026-04-02 09:00") == []
    )
    assert due("2026-04-05 09:00") == ["Day"] * 3


def test_a_mailbox_that_is_gone_does_not_have_the_others_get_it_again(plant, quick):
    with Mailbox().start() as box:
        receivers = [{"name": "office", "url": f"{box.url},gone@shop.example"}]
        plant.boot("2026-03-02 06:00", notify=receivers)
        with sink_of(plant) as messages:
            messages.send(stopped())
            wait_for(lambda: box.mails and "waiting" not in plant.journal.note(tray.NOTE))
        assert len(box.mails) == 1
        with pytest.raises(RepcamError, match=r"only some.*No such mailbox"):
            send_test(plant.config.notify[0])


def test_a_summary_needs_no_config_file_and_follows_a_new_name(plant, quick):
    with Webhook() as hook:
        hook.status = 503
        plant.boot("2026-03-02 13:50", shifts=SHIFTS, notify=[{"name": "Ann", "url": hook.url}])
        with sink_of(plant) as messages:
            wait_for(lambda: "summarised" in plant.journal.note(tray.NOTE))
            plant.work([10] * 50)
            plant.stand(200)
            plant.commit()
            wait_for(lambda: hook.tries)
            messages.configure(config_of(shifts=SHIFTS, notify=[{"name": "Anne", "url": hook.url}]), {})
            hook.status = 200
            assert "Parts: 50" in wait_for(lambda: hook.posts)[0]["message"]
