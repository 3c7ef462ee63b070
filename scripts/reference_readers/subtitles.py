"""SubRip as ffmpeg reads it, WebVTT as the W3C's parser does (npm's webvtt-parser), and SubStation as pysubs2 does.

ffmpeg prints SubStation's drawings as text, and leaves SubRip's entities such as `&nbsp;`, which are resolved here.
A file that its reader refuses, or reads only in part, goes to another: ffmpeg, PyPI's srt, or npm's ass-compiler.

Install npm's packages in some folder, and name it in the variable NODE_FOLDER. A line that the cue before has too
counts as junk in YouTube's rolling captions, and elsewhere may be kept or dropped. So may a speaker's name before a
colon.
"""

import codecs
import html
import json
import os
import re
import subprocess
from pathlib import Path

import pysubs2
import srt

from reference_readers import Reference

SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")

_WEBVTT = """
const { WebVTTParser } = require("webvtt-parser");
const parser = new WebVTTParser(require("webvtt-parser/html-entities.json"));
const text = (node) =>
  node.type === "text" ? node.value : node.name === "rt" ? "" : (node.children ?? []).map(text).join("");
const { cues } = parser.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(cues.map((cue) => text(cue.tree))));
"""
_SUBSTATION = """
const { events } = require("ass-compiler").parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(events.dialogue.map((each) => each.Text.combined)));
"""
_SPEAKER = re.compile(r"^[^:\n]{1,40}: ")


def read(path: Path) -> Reference:
    rolls = b"><c>" in path.read_bytes()
    prose, allowed, before = [], [], []
    for cue in _cues(path):
        allowed += _SPEAKER.findall(cue)
        lines = [line.strip() for line in _SPEAKER.sub("", cue).splitlines() if line.strip()]
        prose += [line for line in lines if line not in before]
        allowed += [line for line in lines if line in before and not rolls]
        before = lines or before
    return Reference("\n".join(prose), "\n".join(allowed))


def _cues(path: Path) -> list[str]:
    data = path.read_bytes()
    text = data.decode(
        "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig", "replace"
    )
    text = re.sub(r"\r\n?", "\n", text)
    if path.suffix.lower() == ".vtt":
        cues = max(_node_cues(_WEBVTT, text), _ffmpeg_cues(path), key=len)
        return cues if any(cues) else _srt_cues(text)
    if path.suffix.lower() == ".srt":
        return _ffmpeg_cues(path) or _srt_cues(text)
    try:
        return [
            event.plaintext for event in pysubs2.SSAFile.from_string(text, path.suffix.lower()[1:]) if event.is_text
        ]
    except ValueError:
        return [re.sub(r"\\[Nnh]", "\n", cue) for cue in _node_cues(_SUBSTATION, text)]


def _srt_cues(text: str) -> list[str]:
    return [html.unescape(re.sub("<[^<>]*>", "", cue.content)) for cue in srt.parse(text.removeprefix("WEBVTT"))]


def _node_cues(program: str, text: str) -> list[str]:
    command, folder = ["node", "--eval", program], os.environ.get("NODE_FOLDER")
    return json.loads(subprocess.run(command, input=text.encode(), cwd=folder, capture_output=True, check=True).stdout)


def _ffmpeg_cues(path: Path) -> list[str]:
    command = ["ffmpeg", "-v", "error", "-nostdin", "-i", path, "-c:s", "text", "-f", "srt", "-"]
    done = subprocess.run(command, capture_output=True, check=False, text=True)
    return [] if done.returncode else list(map(html.unescape, re.split(r"(?m)^\d+\n\S+ --> .*\n", done.stdout)[1:]))
