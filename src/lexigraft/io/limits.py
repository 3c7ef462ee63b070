"""Limits on input, set well above what real files need. `docs/reference/formats.md` lists them."""

MAX_TOKEN_LENGTH = 10_000
MAX_DIMENSIONS = 100_000
MAX_ROTATED_DIMENSIONS = 8192
MAX_LINE_LENGTH = 64_000_000
MAX_PDF_BYTES = 1_000_000_000
MAX_CONTAINER_DEPTH = 4
MAX_MARKUP_DEPTH = 200
MAX_HTML_DEPTH = 2000  # Real pages leave many tags open.
MAX_ARCHIVE_MEMBERS = 2_000_000
MAX_RECIPE_NODES = 100_000
MAX_CONCEPTS = 1000

# A compressed file may expand to `FREE_EXPANSION` bytes, or to `MAX_EXPANSION_RATIO` times its size if that is more.
FREE_EXPANSION = 256_000_000
MAX_EXPANSION_RATIO = 200
