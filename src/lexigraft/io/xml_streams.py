"""Reading XML piece by piece, without expanding entities or fetching anything."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.sources import Source


def local_name(element: Element) -> str:
    """Return an element's tag without its namespace."""
    return element.tag.rpartition("}")[2]


def elements(source: Source, *wanted: str, inherited: str = "") -> Iterator[Element]:
    """Stream the outermost XML elements whose local names are in `wanted`, skipping any `teiHeader`.

    Elements are freed once they have been passed. Each takes the attribute named by `inherited` from its parent, unless
    it has that attribute itself. Malformed XML and entity declarations are errors.
    """
    open_elements: list[Element] = []
    inside = header = 0
    deepest = limits.MAX_MARKUP_DEPTH
    try:
        for event, element in iterparse(source.stream, events=("start", "end")):
            name = local_name(element)
            step = 1 if event == "start" else -1
            inside += step * (name in wanted)
            header += step * (name == "teiHeader")
            if event == "start":
                if inherited and open_elements and inherited in open_elements[-1].attrib:
                    element.attrib.setdefault(inherited, open_elements[-1].attrib[inherited])
                open_elements.append(element)
                require(len(open_elements) <= deepest, f"{source.name}: XML nested over {deepest} deep cannot be read.")
                continue
            open_elements.pop()
            if not inside:
                if name in wanted and not header:
                    yield element
                if open_elements:
                    open_elements[-1].remove(element)
    except DefusedXmlException:
        raise LexigraftError(f"{source.name} declares XML entities, which are never expanded. Remove them.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise LexigraftError(f"{source.name}: malformed XML: {error}.") from None
