"""Web pages as Chromium shows them, and Markdown as pandoc reads it.

A page's prose is the text in its generator's container of content, without that generator's navigation. For a page of
no known generator, such as a newspaper's, put its marked text beside it in NAME.prose. Without that, all that the
browser shows outside the landmarks for navigation is prose.

The browser runs no scripts, and loads only the page and its local style sheets.
"""

import atexit
import shutil
import subprocess
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from playwright.sync_api import BrowserContext, Route, sync_playwright

from reference_readers import Reference

_MARKDOWN = (".md", ".markdown")
SUFFIXES = (".html", ".htm", ".xhtml", *_MARKDOWN)


class Generator(NamedTuple):
    """CSS selectors for what tells its pages, for their content, and for the navigation and optional text in that."""

    sign: str
    content: str
    navigation: str = ""
    optional: str = ""


GENERATORS = {
    "MediaWiki": Generator(
        "#mw-content-text",
        "#firstHeading, #mw-content-text",
        "#toc, .toc, .navbox, .mw-editsection, .editsection, .printfooter, .mw-cite-backlink, .t-navbar",
        "#firstHeading, .sidebar, .vertical-navbox, .hatnote, .ambox, .noprint, .shortdescription",
    ),
    "Sphinx": Generator("div.bodywrapper", "div.body", ".headerlink, .contents.topic", ".toctree-wrapper"),
    "Read the Docs": Generator(".rst-content", ".rst-content [role=main]", ".headerlink", ".toctree-wrapper"),
    "MkDocs": Generator("#mkdocs_search_modal", "[role=main]", ".headerlink, .toc"),
    "MkDocs, another theme": Generator("#main-content.span9", "#main-content"),
    "Material": Generator(".md-content", ".md-content", ".headerlink, .md-content__button"),
    "gtk-doc": Generator("table.navigation#top", "body", "table.navigation, div.footer, .toc", ".index"),
    "DocBook": Generator(
        ".navheader, .navfooter, meta[name=generator][content^=DocBook]",
        "body",
        ".navheader, .navfooter, .toc, .list-of-tables, .list-of-figures",
        ".index",
    ),
    "Publican": Generator("ul.docnav", "body", "ul.docnav, #banner, #title, .toc", ".index"),
    "AsciiDoc": Generator("meta[name=generator][content^=Asciidoc i]", "#header, #content", "#toc"),
    "Texinfo": Generator(
        "meta[name=Generator i][content=makeinfo], meta[name=Generator i][content^=texi2]",
        "body",
        ".header, .nav-panel, .nav_table, .menu, .section-toc, .mini-toc, .contents, .shortcontents, .contents-heading,"
        "#tocframe, #footer",
        "table[class^=index-], table:has(.summary-letter), body > p:last-of-type > font, body > font",
    ),
    "Doxygen": Generator(
        "meta[name=generator][content^=Doxygen]",
        ".headertitle, .contents",
        "#top, .toc, .lineno, .permalink, .qindex",
        ".inherit",
    ),
    "Javadoc": Generator("meta[name=dc\\.created], .topNav, .top-nav", "main", "nav"),
    "Haddock": Generator("#package-header", "#content", "#table-of-contents, a.link, a.selflink", "#synopsis"),
    "LaTeX2HTML": Generator("meta[content^=LaTeX2HTML]", "body", ".navigation, .ChildLinks, .TofC", "address"),
    "Apache httpd": Generator("#page-header .apache", "#page-content", ".toplang, #quickview, .permalink", "#toc"),
    "Exim": Generator("#nav_flow", "#content", ".previous_page, .next_page, .toc_page", "#options, #index"),
    "Node.js": Generator("#apicontent", "#apicontent", "a.mark"),
    "SQLite": Generator(".nosearch .tagline", "body", "body > .nosearch:first-of-type, .fancy_toc"),
    "LibreOffice help": Generator("#DisplayArea", "#DisplayArea", "", ".relatedtopics"),
    "WordPress": Generator(
        ".entry-content",
        "h1.entry-title, .entry-content",
        ".sharedaddy",
        "#comments, .commentlist, .comment-list, .entry-meta",
    ),
    "Word": Generator(
        "meta[name=Generator i][content^='Microsoft Word']", "body", "", "[class^=MsoToc], [style*='mso-list:Ignore']"
    ),
    "other": Generator("body", "body", "nav, footer, [role=navigation], [role=banner], [role=contentinfo]"),
}
# Formulas, drawings, controls and marks of notes are printed, but are no prose.
_OPTIONAL = "math, svg, noscript, button, select, textarea, sup a[href^='#'], a[href^='#'] sup"
_CONTENTS_IN_MARKDOWN = "li > a[href^='#']:first-child"
_BESIDE_AN_ARTICLE = "h1, figcaption, time, #comments, .comments"

_READ = """([generators, optionalEverywhere]) => {
    const all = selector => selector ? [...document.querySelectorAll(selector)] : [];
    const outermost = nodes => { const set = new Set(nodes); return nodes.filter(node => {
        for (let above = node.parentNode; above; above = above.parentNode) if (set.has(above)) return false;
        return true; }); };
    const text = nodes => outermost(nodes).map(node => node.innerText ?? node.textContent).join("\\n");
    const [, content, navigation, optional] = generators.find(([sign, content]) =>
        document.querySelector(sign) && document.querySelector(content)) ?? [];
    all("div, section").forEach(node => node.style.contentVisibility = "visible");
    all("details").forEach(node => { node.removeAttribute("name"); node.open = true; });
    [...all(navigation), ...all("rt, rp")].forEach(node => node.remove());
    const addresses = all("a[href]").filter(node => /^(\\w+:\\/\\/\\S+|\\S+@\\S+)$/.test(node.textContent.trim()));
    const spare = [...all(optional), ...all(optionalEverywhere), ...addresses];
    const allowed = text(spare);
    spare.forEach(node => node.replaceWith(" "));
    return [text(all(content)), allowed];
}"""


def read(path: Path) -> Reference:
    """Return the prose of a page, or of a Markdown file."""
    address = path.resolve().as_uri()
    with _browser().new_page() as tab:
        tab.route("**/*", partial(_answer, address))
        if path.suffix.lower() in _MARKDOWN:
            command = ["pandoc", "--from=gfm+yaml_metadata_block", "--to=html", "--no-highlight", "--wrap=none", path]
            tab.set_content(subprocess.run(command, capture_output=True, check=True, text=True).stdout)
            return Reference(*tab.evaluate(_READ, [[Generator("body", "body", "", _CONTENTS_IN_MARKDOWN)], _OPTIONAL]))
        tab.goto(address)
        if (marked := path.with_suffix(".prose")).exists():
            beside, _ = tab.evaluate(_READ, [[Generator("body", _BESIDE_AN_ARTICLE)], ""])
            return Reference(marked.read_text(), beside)
        return Reference(*tab.evaluate(_READ, [list(GENERATORS.values()), _OPTIONAL]))


@cache
def _browser() -> BrowserContext:
    """Start the one browser that reads all pages."""
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
    )
    return browser.new_context(java_script_enabled=False, offline=True)


def _answer(address: str, route: Route) -> None:
    """Load the page and its local style sheets. All else gets an empty answer, so a redirection leaves the page."""
    url, kind = route.request.url, route.request.resource_type
    if unquote(url) == unquote(address) or (url.startswith("file:///") and kind == "stylesheet"):
        route.continue_()
    else:
        route.fulfill(status=204)
