"""Time pyAgrum reading a Bayesian network and finding every marginal: networks.py FILE.bif"""

import json
import re
import sys
import time
from pathlib import Path

import pyagrum


def rename_states(path: Path) -> None:
    """Rename states such as >=7.5, which pyAgrum's reader rejects."""

    def escape_state(match: re.Match[str]) -> str:
        name = match[0]
        return name if name.isidentifier() else "s" + re.sub(r"\W", lambda symbol: f"_{ord(symbol[0])}", name)

    state_lists = re.compile(r"(\] *\{|^ *\()([^})]*)", re.MULTILINE)
    text = state_lists.sub(lambda match: match[1] + re.sub(r"[^\s,]+", escape_state, match[2]), path.read_text())
    path.write_text(text)


def time_inference(path: str) -> float:
    start = time.perf_counter()
    network = pyagrum.loadBN(path)
    inference = pyagrum.LazyPropagation(network)
    inference.makeInference()
    for node in network.nodes():
        inference.posterior(node)
    return time.perf_counter() - start


if __name__ == "__main__":
    rename_states(Path(sys.argv[1]))
    time_inference(sys.argv[1])  # The first call also loads code, so it is not timed.
    print(json.dumps({"seconds": time_inference(sys.argv[1])}))
