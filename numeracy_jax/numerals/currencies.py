"""Currency signs and codes, before a number or after it: $, US$, Rs., EUR, zł."""

import re

UNKNOWN_CURRENCY = "XXX"  # ISO's code for none: there are many pesos

_SIGNS = {
    "$": "USD", "＄": "USD", "£": "GBP", "￡": "GBP", "€": "EUR", "¥": "JPY", "￥": "CNY",
    "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "₫": "VND", "₱": "PHP",
    "₦": "NGN", "₴": "UAH", "₭": "LAK", "฿": "THB", "₿": "XBT",
}  # fmt: skip
_DOLLARS = {
    "US": "USD", "U.S.": "USD", "A": "AUD", "AU": "AUD", "C": "CAD", "CA": "CAD", "Can": "CAD",
    "NZ": "NZD", "HK": "HKD", "NT": "TWD", "R": "BRL", "S": "SGD", "MX": "MXN", "Mex": "MXN",
}  # fmt: skip
_LETTERS_BEFORE = {
    "Rs": "INR", "Rs.": "INR", "RM": "MYR", "Rp": "IDR", "CN¥": "CNY", "JP¥": "JPY", "U$S": "USD",
    "U$D": "USD", "Fr.": "CHF", "SFr": "CHF",
}  # fmt: skip
_LETTERS_AFTER = {"zł": "PLN", "Kč": "CZK", "kr": UNKNOWN_CURRENCY}
# Not all of ISO 4217, which has words such as ALL, TOP and CUP.
_ISO = """
    USD EUR GBP JPY CNY INR CAD AUD NZD CHF HKD SGD TWD KRW SEK NOK DKK PLN RUB BRL MXN ZAR AED
    CZK HUF ILS THB IDR MYR VND NGN KES EGP SAR QAR PKR BDT ARS CLP UAH ISK
"""
CODES = {code: code for code in _ISO.split()} | {"RMB": "CNY", "NTD": "TWD", "BTC": "XBT"}

_DOLLAR_SIGNS = {f"{letters}$": code for letters, code in (_DOLLARS | CODES).items()}
_DOLLAR_SIGNS |= {f"{letters.lower()}$": code for letters, code in CODES.items()}
_BEFORE = _SIGNS | _DOLLAR_SIGNS | _LETTERS_BEFORE | CODES
_AFTER = _SIGNS | _DOLLAR_SIGNS | _LETTERS_AFTER
_AFTER |= {f"${gap}{letters}": code for letters, code in _DOLLARS.items() for gap in ("", " ")}


def _any_of(written: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(written, key=len, reverse=True)))


_SIGN = f"[{''.join(_SIGNS)}]"
_CURRENCY_BEFORE = re.compile(
    rf"(?:(?<![A-Za-z])(?:{_any_of(_BEFORE)})|{_SIGN})(?=[ \u00a0\u2009\u202f]?[-−(]?\Z)"
)
_REACH = len("U.S.$ -")
# Rules out most numbers without a search.
_LAST = f"[{''.join(_SIGNS)}A-Z]"
_MAY_FOLLOW = re.compile(
    rf"(?<={_LAST})|(?<={_LAST}.)|(?<={_LAST} [-−(])|(?<=[RF][spr].)|(?<=[RF][spr]..)|(?<=R[sp])"
)
# A sign with digits after it belongs to those, unless it touches the number before.
_CURRENCY_AFTER = re.compile(
    rf"(?<=\d){_SIGN}(?![\d ]?[A-Z\d])|(?:{_any_of(_AFTER)})(?!\w|\s?\.?\d)|(?<=\d){_SIGN}(?!\d)"
)
_CODE = re.compile("[A-Z]{3}")


def read_currency(text: str, start: int, taken: int) -> tuple[str | None, int]:
    """The currency between `taken` and a number at `start`, and its start, or None and `start`."""
    if not _MAY_FOLLOW.match(text, start):
        return None, start
    currency = _CURRENCY_BEFORE.search(text, max(start - _REACH, taken), start)
    return (currency[0], currency.start()) if currency else (None, start)


def read_currency_after(text: str, at: int) -> tuple[str, int] | None:
    """The ISO code of the sign at `at`, and the sign's end."""
    sign = _CURRENCY_AFTER.match(text, at)
    return sign and (_AFTER[sign[0]], sign.end())


def currency_code(written: str) -> str:
    """The ISO code of what `read_currency` found."""
    return _BEFORE[written]


def is_currency(unit: str) -> bool:
    return bool(_CODE.fullmatch(unit))
