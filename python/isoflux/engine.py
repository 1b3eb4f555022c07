"""The connection to one `isoflux engine` process. kernel/engine/messages.ts describes the messages."""

import hashlib
import json
import struct
import subprocess
import threading
from pathlib import Path

import numpy as np

PROTOCOL = 1
MOST_HELD = 4


class IsofluxError(Exception):
    """What the engine said of a call that failed."""


def encode(message):
    """The parts of a message. Large arrays are not copied."""
    arrays = []

    def describe(value):
        if not isinstance(value, np.ndarray) or value.ndim == 0:
            return value.item() if isinstance(value, (np.generic, np.ndarray)) else list(value)
        held_as = {"bool": "uint8", "float16": "float32"}.get(value.dtype.name, value.dtype.name)
        if np.dtype(held_as).kind not in "iuf":
            raise TypeError(f"Isoflux takes arrays of real numbers, not of {value.dtype}.")
        arrays.append(np.ascontiguousarray(value, held_as).reshape(-1).view("uint8"))
        return {"$array": held_as, "$length": value.size}

    text = json.dumps(message, default=describe, allow_nan=False).encode()
    return [struct.pack("<I", len(text)), text, *arrays]


def installed_command():
    record = Path(__file__).with_name("engine.json")
    return json.loads(record.read_text("utf8"))["command"] if record.exists() else ["isoflux"]


class Engine:
    def __init__(self, command=None):
        self.command = command or installed_command()
        self.bytes_sent = 0
        self._lock = threading.RLock()
        self._process = None
        self._start()

    def _start(self):
        try:
            self._process = subprocess.Popen([*self.command, "engine"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise IsofluxError(f"Cannot start {self.command[0]}. Run `isoflux install --python` again.") from error
        # From a dataset's key to the stamp that it last had, least recently used first.
        self._held = {}
        greeting = self._receive()
        if greeting["protocol"] != PROTOCOL:
            self.close()
            raise IsofluxError("This client and the engine are of different versions. Install the client again.")
        self.filters = {described["name"]: described for described in greeting["filters"]}

    def close(self):
        """Ends the process. The next call starts another."""
        if self._process:
            self._process.kill()
            self._process.wait()
        self._process = None

    def _fill(self, buffer):
        if self._process.stdout.readinto(buffer) != len(buffer):
            raise IsofluxError("The engine ended unexpectedly.")
        return buffer

    def _receive(self):
        arrays = []

        def revive(record):
            if not isinstance(record.get("$array"), str):
                return record
            arrays.append(np.empty(record["$length"], record["$array"]))
            return arrays[-1]

        (length,) = struct.unpack("<I", self._fill(bytearray(4)))
        message = json.loads(self._fill(bytearray(length)), object_hook=revive)
        for array in arrays:
            self._fill(array.view("uint8"))
        return message

    def _ask(self, message):
        parts = encode(message)
        try:
            self._process.stdin.writelines(parts)
            self._process.stdin.flush()
            self.bytes_sent += sum(map(len, parts))
            reply = self._receive()
        except BaseException:
            # An interrupt leaves half a message in the pipe, and the work running.
            self.close()
            raise
        if "error" in reply:
            raise IsofluxError(reply["error"])
        return reply

    def _hold(self, describe, stamp):
        """Sends a dataset unless the engine has it, and gives its key."""
        key = next((key for key, last in self._held.items() if stamp is not None and last == stamp), None)
        if key is None:
            dataset, digest = describe(), hashlib.sha256()
            for part in encode(dataset):
                digest.update(part)
            key = digest.hexdigest()
            if key not in self._held:
                self._held = dict(list(self._held.items())[1 - MOST_HELD :])
                self._ask({"keep": list(self._held), "hold": {"key": key, "dataset": dataset}})
        self._held.pop(key, None)
        self._held[key] = stamp
        return key

    def run(self, name, source, values={}, texts={}, datasets={}):
        """`source` and each of `datasets` is a function that describes it, and a stamp or None.

        While its stamp stays the same, a dataset is taken to be unchanged. Without one, its content decides.
        """
        with self._lock:
            if not self._process or self._process.poll() is not None:
                self._start()
            keys = {parameter: self._hold(*other) for parameter, other in datasets.items()}
            call = {"filter": name, "input": self._hold(*source), "values": values, "texts": texts, "datasets": keys}
            return self._ask({"run": call})
