"""IPA, features, word lists and phonemic analysis."""
