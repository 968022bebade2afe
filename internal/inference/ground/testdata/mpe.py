"""Print the log-probability of a network's most probable state: mpe.py FILE.bifxml [VARIABLE=STATE_INDEX]...

pyAgrum's LazyPropagation.mpe fails with "Empty tensor" on most of the networks, so this maximizes with its tensors.
"""

import math
import sys
from functools import reduce
from operator import mul

import pyagrum


def compute_best_log_probability(network: pyagrum.BayesNet, evidence: dict[str, int]) -> float:
    tensors = [network.cpt(node) for node in network.nodes()]
    for name, state in evidence.items():
        indicator = pyagrum.Tensor().add(network.variable(name)).fillWith(0)
        indicator[{name: state}] = 1
        tensors.append(indicator)
    log_probability = 0.0
    for node in pyagrum.JunctionTreeGenerator().eliminationOrder(network):
        name = network.variable(node).name()
        product = reduce(mul, (tensor for tensor in tensors if name in tensor.names))
        tensors = [tensor for tensor in tensors if name not in tensor.names]
        maximum = product.max()
        log_probability += math.log(maximum)
        if product.nbrDim() > 1:
            tensors.append(product.maxOut([name]).scale(1 / maximum))
    return log_probability


if __name__ == "__main__":
    observations = {name: int(state) for name, state in (argument.split("=") for argument in sys.argv[2:])}
    print(compute_best_log_probability(pyagrum.loadBN(sys.argv[1]), observations))
