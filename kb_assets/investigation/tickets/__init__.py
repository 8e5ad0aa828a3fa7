"""The scope for questions about tickets: a spike, or one ticket that matches nothing."""
