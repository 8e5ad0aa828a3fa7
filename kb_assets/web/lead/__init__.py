"""The routes by which a lead curates the base."""
