"""Tells white from other colours, since white digits are padding."""

import re

_WHITE = re.compile(r"white(?:!\d+)?|[a-z]+!0|f{6}|1(?:\.0*)?(?:,1(?:\.0*)?){2}|255,255,255")


def is_white(model: str, colour: str) -> bool:
    colour = "".join(colour.lower().split())
    if model == "gray":
        return colour.rstrip("0").rstrip(".") == "1"
    if model == "cmyk":
        return not colour.strip("0.,")
    return bool(_WHITE.fullmatch(colour)) and not (model == "RGB" and colour[0] == "1")
