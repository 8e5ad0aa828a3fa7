"""What the API does for agents, leads and customers. It reads only `pronto` and `servico`."""
