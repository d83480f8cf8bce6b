"""Kills the command, a worker process or PostgreSQL at seeded random moments. The resumed result must not differ."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from django.db import connections

from support.audits import eventually, serve
from support.commands import LINKPROOF
from support.pages import anchors, page, words
from support.postgres import Postgres

#: Of each victim. Set LINKPROOF_KILLS=34 for a longer run.
ROUNDS = int(os.environ.get("LINKPROOF_KILLS", "1"))
PAGES = 1000


def findings(document):
    return document["run"]["pages_crawled"], [{**issue, "state": None} for issue in document["issues"]]


def children(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


@pytest.fixture
def own_postgres(monkeypatch):
    server = Postgres()
    monkeypatch.setenv("LINKPROOF_DATABASE_URL", server.new_database())
    yield server
    server.close()


@pytest.mark.parametrize("victim", ["command", "worker", "postgresql"])
def test_a_kill_loses_nothing(web, linkproof, request, victim):
    if victim == "worker" and (not Path("/proc/self/task").exists() or len(os.sched_getaffinity(0)) < 2):
        pytest.skip("needs Linux and two cores")
    database = request.getfixturevalue("own_postgres") if victim == "postgresql" else None
    origin, chance, filler = web.local("site", ""), random.Random(victim), f"<aside>{'<p><b>x</b></p>' * 1500}</aside>"
    for number in range(PAGES):
        onward = [f"/{(number * 20 + step) % PAGES}" for step in range(1, 21)] + [f"/gone{number % 7}"]
        serve(
            web,
            {f"/{number or ''}": page(anchors(*onward), text=words(number, 20 + number % 90), after=filler)},
            origin,
        )
    first = linkproof("audit", origin, "--json").json
    for _round in range(ROUNDS):
        web.log.clear()
        with subprocess.Popen(
            [LINKPROOF, "audit", origin, "--json"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as run:
            # The later moments fall into judging and saving.
            moment = chance.randrange(PAGES // 2 if victim == "worker" else PAGES + 300)
            eventually(lambda moment=moment: len(web.log) >= min(moment, PAGES))
            time.sleep(max(moment - PAGES, 0) / 1000)
            if victim == "worker":
                os.kill(eventually(lambda: children(run))[0], signal.SIGKILL)
            elif database:
                database.stop()
                database.start()
                connections.close_all()  # this process's own
            else:
                run.kill()
            assert b"Traceback" not in run.communicate()[1]
        assert run.returncode in {"command": (0, -signal.SIGKILL), "worker": (0,), "postgresql": (0, 3)}[victim]
        after = linkproof("audit", origin, "--json", "--resume") if run.returncode else linkproof("report", "--json")
        assert findings(after.json) == findings(first)
        assert linkproof("report", "--run", first["run"]["id"], "--json").json == first
