"""Write the demo's text from a MediaWiki dump: python scripts/build_demo_text.py DUMP"""

import lzma
import sys
from html import escape
from urllib.parse import quote

from lexigraft.corpus.readers.markup import wikitext_to_text
from lexigraft.io.sources import single_source
from lexigraft.io.xml_streams import elements, local_name
from lexigraft.resources.packaged import DEMO_TEXT

# Shorter lines are headings and items of lists.
FEWEST_WORDS = 12

with single_source(sys.argv[1]) as source, lzma.open(DEMO_TEXT, "wt", encoding="utf-8", preset=9) as out:
    for page in elements(source, "page"):
        fields = {local_name(each): each.text or "" for each in page.iter()}
        if fields["ns"] == "0" and "redirect" not in fields:
            address = "https://en.wikipedia.org/wiki/" + quote(fields["title"].replace(" ", "_"))
            lines = map(str.split, wikitext_to_text(fields["text"], ("file", "image", "category")).split("\n"))
            body = "".join(" ".join(words) + "\n" for words in lines if len(words) >= FEWEST_WORDS)
            out.write(f'<doc url="{address}" title="{escape(fields["title"])}">\n{body}</doc>\n')
