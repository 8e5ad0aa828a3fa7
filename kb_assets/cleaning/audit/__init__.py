"""The audit's own detectors, which look in cleaned text for what the cleaner missed.

Running the cleaner's rules again would prove nothing, so nothing here uses its recognisers.

A finding holds a whole ticket, so the detectors favour precision. They let institutions, places named after people
and record numbers pass, and they miss most lone names. A count of findings is only a lower bound on leaks.
"""
