import io
import time

from lexigraft import console


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_long_stage_shows_the_time_left_and_a_short_one_nothing(monkeypatch):
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    with console.printing_notes():
        monkeypatch.setattr(console, "_SECONDS_UNSHOWN", 60)
        assert list(console.with_progress("Short", "ab")) == ["a", "b"]
        assert screen.getvalue() == ""
        monkeypatch.setattr(console, "_SECONDS_UNSHOWN", 0)
        with console.progress("Outer", 1):
            for _ in console.with_progress("Inner", range(1000)):
                if "0:00:" in screen.getvalue():
                    break
                time.sleep(0.02)
    assert all(part in screen.getvalue() for part in ("Outer", "Inner", "0:00:"))
