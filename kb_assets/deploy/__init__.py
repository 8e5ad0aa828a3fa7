"""Production: the units and the proxy that `kb deploy` writes, and the processes that those units start."""
