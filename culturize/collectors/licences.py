"""The licences under which a picture may be altered and the result published."""

import re
from typing import NamedTuple


class Licence(NamedTuple):
    name: str
    url: str


CC0 = Licence("CC0", "https://creativecommons.org/publicdomain/zero/1.0/")
PUBLIC_DOMAIN = Licence("Public domain", "https://creativecommons.org/publicdomain/mark/1.0/")
ATTRIBUTION = re.compile(r"(?:cc-)?(by(?:-sa)?)(?:-(\d\.\d)(?:-(?!nd|nc)([a-z]{2}|igo))?)?")


def open_licence(label: str) -> Licence | None:
    """Reads "CC BY-SA 4.0", "by-2.0", "pdm" and the like. Anything else is None: ND, NC, GFDL, or unknown."""
    code = "-".join(label.lower().split())
    if code in ("cc0", "cc0-1.0"):
        return CC0
    if code in ("public-domain", "pd", "pdm", "pdm-1.0"):
        return PUBLIC_DOMAIN
    if not (match := ATTRIBUTION.fullmatch(code)):
        return None
    parts = [part for part in match.groups() if part]
    url = f"https://creativecommons.org/licenses/{'/'.join(parts)}/" if match[2] else ""
    return Licence(f"CC {' '.join(parts).upper()}", url)
