"""Taking this machine's folders out of a text that is made to be shared."""

import os
import re

_PATH_START = re.compile(r"(?<![\w/\\.:~])(?:~|\.\.|[A-Za-z]:)?[/\\]")
_FOLDER = re.compile(r"[^/\\\n]{1,255}[/\\]")


def without_folders(text: str) -> str:
    """Each path in the text, less the folders that exist above its file. A folder's name may hold spaces."""
    kept, done = [], 0
    while start := _PATH_START.search(text, done):
        end = start.end()
        while (folder := _FOLDER.match(text, end)) and os.path.isdir(
            os.path.expanduser(text[start.start() : folder.end()])
        ):
            end = folder.end()
        kept.append(text[done : start.start() if end > start.end() or start[0][0] == "~" else end])
        done = end
    return "".join([*kept, text[done:]])
