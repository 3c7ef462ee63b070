"""Subtitles give what is said, once, with its time."""

import random

import pytest

from lexigraft import LexigraftError
from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.corpus.settings import CorpusSettings

EVENTS = "[Script Info]\nTitle: Mill\n\n[Events]\nFormat: Start, End, Effect, Text\n"


def clock(seconds):
    return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}"


def webvtt(*texts):
    return "WEBVTT\n\n" + "".join(f"{clock(at)} --> {clock(at + 1)}\n{text}\n\n" for at, text in enumerate(texts))


@pytest.fixture
def read(write):
    def read(content):
        (document,) = Inputs(write("a.srt", content), CorpusSettings()).documents()
        return document.passages

    return read


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT - Mill\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nfirst cue\n00:01.000 --> 00:02.000 line:0\n"
        "we grind\n\nNOTE checked\nby Ann\n\n9f2c/12-0\n00:02.000 --> 00:03.000\nrye &amp;&nbsp;oats\n\nNOTE end\n",
        webvtt("<v.loud Ann Lee>we <00:00:00.500><c.red>grind</c></v>", "<ruby>rye<rt>rai</rt></ruby> & oats"),
        webvtt("Ann Lee (she/her): we grind", "Ann Lee (she/her): rye & oats"),
        "1\r\n0:0:1,0 --> 0:0:2,0\r\n{\\an8}<font color=red>we</font> grind\r\n2\r\n0:0:2,0-->0:0:3,0\r\nrye & oats",
        "1\n\n00:00:01,000 --> 00:00:02,000\n\nwe grind\n\n\n2\n\n00:00:02,000 --> 00:00:03,000\n\nrye & oats\n",
        EVENTS + "Dialogue: 0:00:01.00,0:00:02.00,,{\\k20}we{\\p1}m 0 0 l 9 9{\\p0}\\hgr{\\k9}ind\\Nrye & oats\n"
        "Comment: 0:00:02.00,0:00:03.00,,check this\n",
        EVENTS + "Dialogue: 0:00:01.00,0:00:02.00,,we grind rye & oats\n" * 2,
        EVENTS + "Comment: 0:00:01.00,0:00:02.00,karaoke,we grind rye & oats\nDialogue: 0:00:01.00,0:00:02.00,fx,gr\n",
        webvtt("<u>we</u> grind rye & oats", "we <u>grind</u> rye & oats"),
        webvtt("<loud size=2>we grind</loud>", "rye & oats"),
        "1 00:00:01,000 --> 00:00:02,000 we grind\n2 00:00:02,000 --> 00:00:03,000 rye & oats\n",
        webvtt("we", "we grind", "we grind rye", "& oats"),
    ],
)
def test_only_what_is_said_is_read(read, content):
    assert read(content) == ["we grind rye & oats"]


@pytest.mark.parametrize("texts", [("No.", "No.", "Never."), ("Count.", "42", "Listen: a < b > c.")])
def test_nothing_that_is_said_is_lost(read, texts):
    assert read(webvtt(*texts)) == [" ".join(texts)]


@pytest.mark.parametrize("seed", range(10))
def test_rolling_captions_give_each_line_once(read, seed):
    draw = random.Random(seed)
    lines = [" ".join(draw.choices(["rye", "oats", "mill"], k=3)) + f" w{at}" for at in range(30)]
    cues = [
        f"{clock(at)} --> {clock(at + 0.99)}\n{above}\n{line.replace(' ', f'<{clock(at)}><c> </c>')}\n\n"
        f"{clock(at + 0.99)} --> {clock(at + 1)}\n{line}\n \n\n"
        for at, (above, line) in enumerate(zip([" ", *lines], lines))
    ]
    assert read("WEBVTT\n\n" + "".join(cues)) == [" ".join(lines)]


def test_each_speakers_turn_is_a_passage_with_its_time(read):
    passages = read(webvtt("<v Ann>We grind", "<v Ann>rye.", "<v Ben>And oats."))
    assert [(each, each.place.time) for each in passages] == [("We grind rye.", 0), ("And oats.", 2)]


def test_a_long_speech_is_cut_where_a_sentence_ends(read):
    passages = read(webvtt(*["we grind", "the rye", "and the oats", "today."] * 20))
    assert [each.place.time for each in passages] == [0, 32, 64]


def test_a_damaged_event_costs_only_itself(read, warned):
    assert read(EVENTS + "Dialogue: lost\nDialogue: 0:00:01.00,0:00:02.00,,we grind\n") == ["we grind"]
    assert "line 6" in warned[0]


def test_a_file_with_no_cues_is_refused(read):
    with pytest.raises(LexigraftError, match="holds no subtitles"):
        read("Just some words.")


@pytest.mark.parametrize("start", ["00:05:13:120", "00:00:05:13.120"])
def test_a_time_of_four_fields_is_understood(read, start):
    assert read(f"{start} --> 00:05:16.000\nrye\n")[0].place.time == 313.12
