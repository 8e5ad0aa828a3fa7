"""An invented help desk of a Brazilian ERP, for the demo and for tests. Nobody in it exists."""
