"""What a user has written, kept to improve their suggestions. In reading order:

lessons.py  text to counts
file.py     the SQLite file that holds them
model.py    counts to probabilities
store.py    `PersonalStore`, which learns, lists and forgets
"""
