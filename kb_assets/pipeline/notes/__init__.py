"""Private notes in the helpdesk: what each one quotes, its posting and removal, and their state.

A note is removed, even when notes are off, if a case that it quotes is erased, withdrawn, retired, flagged or changed,
if it becomes public, or if its ticket moves to another customer. The ticket gets no second note.
"""
