"""PDF readers that crash. They have a module of their own, since another process must import them."""

import os

from lexigraft.corpus.readers.pdf_pages import pages_of


def crash_on_the_second_page(data, first):
    for number, item in enumerate(pages_of(data, first), first):
        if number == 2 and first < 2:
            os._exit(11)
        yield item


def crash_at_once(data, first):
    os._exit(11)
