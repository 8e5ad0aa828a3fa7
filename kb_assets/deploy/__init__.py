"""Production: the units and the proxy that `kb deploy` writes, and the processes that those units start.

Only the proxy listens on a port. The other units talk through Unix sockets under /run, each in a folder that only
its clients' group can enter. Their logins are handed over there too, so none is on disk or in a unit.

Dagster's code server runs as the job, and runs what its clients ask. Whoever takes over Dagster's web server or its
daemon can therefore reach the job's account. The server's account cannot open that socket.
"""
