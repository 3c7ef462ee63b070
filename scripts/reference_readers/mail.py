"""Mail as npm's postal-mime, html-to-text and email-reply-parser read it.

Install those three in some folder, and name it in the variable NODE_FOLDER. Prose is what the reply parser shows.
Quotations count as junk. Signatures, forwarded text, addresses of links, headers that are copied into the body, and a
line with a colon that leads into a quotation may be kept or dropped.
"""

import json
import os
import re
import subprocess
from pathlib import Path

from reference_readers import Reference

SUFFIXES = (".eml",)

_PROGRAM = """
import fs from "node:fs";
import PostalMime from "postal-mime";
import { convert } from "html-to-text";
import ReplyParser from "email-reply-parser";

const selectors = [
  { selector: "a", options: { ignoreHref: true } },
  { selector: "img", format: "skip" },
  { selector: "td", format: "block" },
  { selector: "ol", format: "unorderedList" },
];
async function fragments(data) {
  const mail = await PostalMime.parse(data, { forceRfc822Attachments: true });
  const text = mail.text?.trim() ? mail.text : convert(mail.html ?? "", { wordwrap: false, selectors });
  const isForward = /^\\[?fwd?:/i.test(mail.subject ?? "");
  const found = new ReplyParser().read(text).getFragments().map((each) => ({
    text: each.getContent(),
    kind: !each.isHidden() ? "prose" : isForward || !each.isQuoted() ? "allowed" : "quoted",
  }));
  for (const each of mail.attachments) {
    if (each.mimeType === "message/rfc822") found.push(...(await fragments(each.content)));
  }
  return found;
}
console.log(JSON.stringify(await fragments(fs.readFileSync(0))));
"""
_OPTIONAL = re.compile(
    r"<(?:https?://|mailto:)[^<>\s]*>|\[(?:cid|image):[^\[\]]*\]"
    r"|^(?:(?:From|To|Cc|Date|Sent|Subject): |-+ Forwarded message).*|^.*:(?=\s*\f)",
    re.MULTILINE,
)


def read(path: Path) -> Reference:
    command = ["node", "--input-type=module", "--eval", _PROGRAM]
    folder = os.environ.get("NODE_FOLDER")
    done = subprocess.run(command, input=path.read_bytes(), cwd=folder, capture_output=True, check=True)
    fragments = json.loads(done.stdout)
    # A form feed stands for what is hidden.
    prose = "\n".join(each["text"] if each["kind"] == "prose" else "\f" for each in fragments)
    allowed = [each["text"] for each in fragments if each["kind"] == "allowed"]
    return Reference(_OPTIONAL.sub(" ", prose), "\n".join(allowed + _OPTIONAL.findall(prose)))
