"""SubRip and SubStation as ffmpeg reads them, and WebVTT as the W3C's parser does, which is npm's webvtt-parser.

Install that in some folder, and name it in the variable NODE_FOLDER. A line that the cue before has too counts as junk
in YouTube's rolling captions, and elsewhere may be kept or dropped. So may a speaker's name before a colon.
"""

import json
import os
import re
import subprocess
from pathlib import Path

from reference_readers import Reference

SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")

_PROGRAM = """
const { WebVTTParser } = require("webvtt-parser");
const parser = new WebVTTParser(require("webvtt-parser/html-entities.json"));
const text = (node) =>
  node.type === "text" ? node.value : node.name === "rt" ? "" : (node.children ?? []).map(text).join("");
console.log(JSON.stringify(parser.parse(require("fs").readFileSync(0, "utf8")).cues.map((cue) => text(cue.tree))));
"""
_SPEAKER = re.compile(r"^[^:\n]{1,40}: ")


def read(path: Path) -> Reference:
    rolls = b"><c>" in path.read_bytes()
    prose, allowed, before = [], [], []
    for cue in _webvtt_cues(path) if path.suffix.lower() == ".vtt" else _ffmpeg_cues(path):
        allowed += _SPEAKER.findall(cue)
        lines = [line.strip() for line in _SPEAKER.sub("", cue).splitlines() if line.strip()]
        prose += [line for line in lines if line not in before]
        allowed += [line for line in lines if line in before and not rolls]
        before = lines or before
    return Reference("\n".join(prose), "\n".join(allowed))


def _webvtt_cues(path: Path) -> list[str]:
    command, folder = ["node", "--eval", _PROGRAM], os.environ.get("NODE_FOLDER")
    return json.loads(
        subprocess.run(command, input=path.read_bytes(), cwd=folder, capture_output=True, check=True).stdout
    )


def _ffmpeg_cues(path: Path) -> list[str]:
    command = ["ffmpeg", "-v", "error", "-nostdin", "-i", path, "-c:s", "text", "-f", "srt", "-"]
    text = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    return re.split(r"(?m)^\d+\n\S+ --> .*\n", text)[1:]
