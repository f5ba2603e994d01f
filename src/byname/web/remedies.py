"""The library's messages advise options of the command. The page has its own remedy for each."""

import re

# The first sentence that names an option, and all that follows it.
_ADVICE = re.compile(r"(?<=[.)] )[A-Z](?:(?!\. [A-Z]).)* --[a-z].*")
_REMEDIES = {
    "--skip": "choose the header row",
    "--column": "say what the columns hold",
    "--set": "give a value for the whole file",
    "--sheet": "choose the sheet",
    "--encoding": "choose the encoding",
}
_ELSEWHERE = "In the file's preview, "


def for_the_page(message: str) -> str:
    """A message whose remedy is a reading option, with what to do in the preview instead."""

    def remedy(advice: re.Match[str]) -> str:
        steps = [step for option, step in _REMEDIES.items() if option in advice[0]]
        return f"{_ELSEWHERE}{', or '.join(steps)}." if steps else advice[0]

    return _ADVICE.sub(remedy, message)


def for_the_preview(message: str) -> str:
    return for_the_page(message).replace(_ELSEWHERE, "On this page, ")
