"""What a request may ask for. Beyond these it is refused before any work is done."""

BODY_BYTES = 16 * 2**20
MESSAGES_PER_REQUEST = 1000
MEMORY_CHARS = 100_000
METADATA_BYTES = 64 * 2**10
ID_CHARS = 512
FILTER_DEPTH = 8
FILTER_CLAUSES = 200
TOP_K = 10_000
PAGE_SIZE = 1000
