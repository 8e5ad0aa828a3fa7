"""From a ranking to what a person is shown: the cases that pass, folded, explained and linked."""
