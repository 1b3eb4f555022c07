"""The other half of python.ts: runs one snippet between a request file and a reply file."""

import json
import math
import sys
import textwrap
from pathlib import Path


def decode(record):
    if "$int" in record:
        return int(record["$int"])
    return float(record["$float"]) if "$float" in record else record


def encode(value):
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": json.dumps(value)}
    if isinstance(value, int) and abs(value) >= 2**53:
        return {"$int": str(value)}
    return value


request = json.loads(Path(sys.argv[1]).read_bytes(), object_hook=decode)
scope = {"__name__": "__main__", "input": request["input"], "output": None}
exec(compile(textwrap.dedent(request["script"]), "<snippet>", "exec"), scope)
Path(sys.argv[2]).write_text(json.dumps(encode(scope["output"])))
