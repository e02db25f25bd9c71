"""What to offer someone who is typing. In reading order:

cursor.py      the word being typed, and the words before it
writing.py     an offer's capitals and spaces
filters.py     words that are never offered
matching.py    the words that a prefix may mean, despite case, accents and a typo
lexicons.py    a model's likeliest of those words
personal/      the same from what the user has written
suggester.py   `Suggester`, which mixes, filters and spells them
draft.py       someone typing lines with a suggester, for a screen to show
evaluation.py  how good a model's suggestions are
"""
