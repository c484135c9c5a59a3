"""Vectors for texts: fetching the models, running them, and keeping a vector for every memory."""

import os

# Every import of these libraries is in this package, so this runs first. Without it, importing ONNX Runtime
# writes a device id and reports to Microsoft, and the hub's client describes the machine in each request.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
