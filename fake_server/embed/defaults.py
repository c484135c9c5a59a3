"""The models that the bundled server uses unless it is given others."""

MULTILINGUAL = "ibm-granite/granite-embedding-97m-multilingual-r2"  # Chinese, English and other languages
ENGLISH = "Xenova/all-MiniLM-L6-v2"  # better at English that shares no words with the query
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"  # fetched when a search first asks for reranking

DEFAULT_MODEL = f"{MULTILINGUAL},{ENGLISH}"

# The weights of the ranking and of the classifiers were fitted to these commits.
REVISIONS = {
    MULTILINGUAL: "d0638e6c9b1f30388df3fd3187951b547c422883",
    ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    CROSS_ENCODER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
