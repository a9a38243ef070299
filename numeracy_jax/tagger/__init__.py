"""The tagger that ships with the package: its lexicon, both stages and their weights."""
