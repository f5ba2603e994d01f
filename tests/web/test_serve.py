import signal
import socket
import sys
import time


def test_it_opens_the_browser_on_loopback_logs_no_names_and_ends_quietly(command, folder, monkeypatch):
    browser = folder / "browser"
    browser.write_text('#!/bin/sh\necho "$1" > opening; mv opening opened\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    api = command("tree.ged", "census.csv")
    assert api.printed.startswith("http://127.0.0.1:")
    assert api.json("/api/search", name="Peggy Barns")["results"][0]["id"] == "c3"
    deadline = time.monotonic() + 20
    while not (folder / "opened").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert (folder / "opened").read_text().strip() == api.printed
    api.process.send_signal(signal.SIGTERM)
    assert (api.process.stderr.read(), api.process.wait()) == ("", 0)


def test_a_decision_survives_a_kill(command):
    api = command("baptisms.csv", "census.csv", "--no-browser")
    run = api.run("link", "baptisms.csv", "census.csv")
    pair = api.json(f"{run['path']}/pairs/0")
    api.put(f"{run['path']}/pairs/0/decision", json={"decision": "different"}).raise_for_status()
    api.process.kill()
    api = command("census.csv", "baptisms.csv", "--no-browser")
    assert api.put(f"{run['path']}/pairs/0/decision", json={"decision": "same"}).status_code == 404
    again = api.run("link", "baptisms.csv", "census.csv")
    (decided,) = api.json(f"{again['path']}/pairs", view="decided")["pairs"]
    assert (decided["left_id"], decided["status"]) == (pair["left_id"], "decided different")


def test_a_port_in_use_gets_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        (line,) = run("serve", "--port", port, "--no-browser", ok=False).stderr.splitlines()
    assert line.startswith(f"Port {port} is in use")


def test_a_missing_extra_gets_one_line(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    (line,) = run("serve", "--no-browser", ok=False).stderr.splitlines()
    assert 'pip install "byname[web]"' in line


def test_a_missing_file_gets_one_line(run, folder):
    (line,) = run("serve", "lost.ged", "--port", 0, "--no-browser", ok=False).stderr.splitlines()
    assert line.startswith("lost.ged: ")
