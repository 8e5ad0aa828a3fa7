"""Words and phrases as data, with a folder for each language."""
