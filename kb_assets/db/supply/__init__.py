"""Where the programs and models that are not on PyPI come from: the network, a mirror or the offline folder."""
