"""Knows a camera's URL by its look. One in the wrong place is refused unseen, as it may hold a password."""

import re

# Also with a slash or the scheme missing. A Windows drive has one letter.
_URL = re.compile(r"[a-z]{2}:/|[^\s:]:[^\s\\]*@[\w\[]|\b(?:passw\w*|pwd)=", re.IGNORECASE)


def looks_like_url(text: str) -> bool:
    return bool(_URL.search(text))
