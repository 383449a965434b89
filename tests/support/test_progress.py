from itertools import count
from types import SimpleNamespace

import pytest

from lear_fast.support import progress

pytestmark = pytest.mark.filterwarnings("error")


def run(monkeypatch, times, total=100, **options):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now))
    now = 0
    with progress.stage(False, "sorting", total, **options) as advance:
        for done in range(1, total + 1):
            now = next(times)
            advance(done)


def test_a_long_job_warns_once_and_its_setup_is_not_timed(monkeypatch):
    with pytest.warns(UserWarning) as caught:
        run(monkeypatch, count(500, 3), job="sorting socks", advice="buy one colour")
    assert [str(warning.message) for warning in caught] == [
        "sorting socks will take about 5 minutes: buy one colour"
    ]


def test_short_finished_and_untimed_jobs_do_not_warn(monkeypatch):
    run(monkeypatch, count(500, 0.5), advice="wait")
    run(monkeypatch, count(0, 100), total=2, advice="wait")
    run(monkeypatch, count(0, 100))


@pytest.mark.parametrize(("option", "shown"), [(True, True), (None, False), (False, False)])
def test_without_a_terminal_the_bar_appears_only_on_request(capsys, option, shown):
    with progress.stage(option, "sorting", 2) as advance:
        advance(2, 0.25)
    assert ("loss 0.2500" in capsys.readouterr().err) == shown
