"""The company's sign-in by OpenID Connect: its settings, the provider, and the account that it vouches for."""
