"""Columns that could tell who a person is. They are left out unless the researcher says otherwise."""

import ipaddress
import re

from lab.tables import Column, fold

EMAIL = re.compile(r"[^\s@]@[^\s@.]+\.\w")
_COORDINATES = re.compile(r"-?\d{1,3}\.\d{4,} ?[,;] ?-?\d{1,3}\.\d{4,}")
_ANYWHERE = re.compile(
    r"\b(e ?-?mail|posta elettronica|courriel|correo|ip ?addr(ess)?|indirizzo|address|adresse|anschrift|dirección"
    r"|(tele)?phone|telefon[oe]?|téléphone|teléfono|latitud[ei]\w*|longitud[ei]\w*|gps|coordinates|surname|cognome"
    r"|(first|last|full|family|given|your|user) ?name|(tuo|suo) nome|come ti chiami|vorname|nachname|(ihr|dein) name"
    r"|prénom|votre nom|apellidos?|(tu|su) nombre|nome (utente|completo)|nutzername|prolific ?p?id|worker ?id"
    r"|date of birth|date you \w+ born"
    r"|birth ?date|data di nascita|geburtsdatum|matricola|codice fiscale|почт[ыа]|фамилия)\b"
    r"|メール|氏名|名前|住所|電話|姓名|邮件|이름|이메일|الاسم|البريد"
)
_WHOLE = re.compile(r"(name|nome|nom|nombre|naam|имя|фио|mail|ip|lat|lon|lng|long)( \(.*\))? ?[:*?]?")


def why_personal(title: str, cells: Column, *, is_closed: bool) -> str:
    """The reason to leave a column out, or "". A closed question may speak of e-mail without asking for an address."""
    for cell in cells.values:
        if "@" in cell and EMAIL.search(cell):
            return f"Personal data: row {cells.rows[cells.first(cell)]} holds an e-mail address."
        if _is_address(cell) or _COORDINATES.fullmatch(cell):
            return f"Personal data: row {cells.rows[cells.first(cell)]} holds an IP address or coordinates."
    words = fold(title.replace("_", " "))
    if _WHOLE.fullmatch(words) or (not is_closed and _ANYWHERE.search(words)):
        return "Personal data, to judge by its title."
    return ""


def _is_address(cell: str) -> bool:
    if cell.count(".") != 3 and cell.count(":") < 2:
        return False
    try:
        ipaddress.ip_address(cell)
    except ValueError:
        return False
    return True
