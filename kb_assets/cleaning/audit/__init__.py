"""The audit's own detectors, which look in cleaned text for what the cleaner missed.

Running the cleaner's rules again would prove nothing, so nothing here uses its recognisers.
The detectors favour precision, since a finding holds a whole ticket.
"""
