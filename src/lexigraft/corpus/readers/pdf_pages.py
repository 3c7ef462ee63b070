"""The text of a PDF's pages. It is apart from the reader so that the process that runs it imports little."""

import pypdfium2


def pages_of(data: bytes) -> list[str]:

    try:
        with pypdfium2.PdfDocument(data) as pdf:
            return [page.get_textpage().get_text_range() for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise ValueError(str(error)) from None
