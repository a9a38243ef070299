"""The symbols that all languages share. Their case matters. Each maps to Pint's name, or ""."""

_PREFIXES = {
    "f": "femto", "p": "pico", "n": "nano", "μ": "micro", "µ": "micro", "u": "micro", "m": "milli",
    "c": "centi", "d": "deci", "h": "hecto", "k": "kilo", "M": "mega", "G": "giga", "T": "tera",
    "P": "peta", "E": "exa",
}  # fmt: skip
# The prefixes that each symbol really takes. With all of them, a TV would be a teravolt.
_PREFIXED = {
    "m": ("meter", "fpnumcdk"),
    "g": ("gram", "fpnumkMGTP"),
    "s": ("second", "fpnum"),
    "l": ("liter", "numcdh"),
    "L": ("liter", "fpnumcdh"),
    "t": ("metric_ton", "kMG"),
    "A": ("ampere", "pnumk"),
    "Ah": ("ampere_hour", "m"),
    "K": ("kelvin", "num"),
    "mol": ("mole", "fpnumk"),
    "M": ("molar", "fpnum"),
    "Hz": ("hertz", "umkMGT"),
    "N": ("newton", "pnumkM"),
    "Pa": ("pascal", "umhkMGT"),
    "bar": ("bar", "numkM"),
    "Torr": ("torr", "m"),
    "J": ("joule", "fpnumkMGTPE"),
    "cal": ("calorie", "k"),
    "eV": ("electron_volt", "umkMGTP"),
    "W": ("watt", "pnumkMGT"),
    "Wh": ("watt_hour", "mkMGT"),
    "VA": ("volt_ampere", "kM"),
    "V": ("volt", "numkM"),
    "C": ("coulomb", "pnum"),
    "F": ("farad", "pnum"),
    "\u2126": ("ohm", "umkMG"),  # the ohm sign, beside the omega
    "Ω": ("ohm", "umkMG"),
    "S": ("siemens", "num"),
    "H": ("henry", "num"),
    "T": ("tesla", "num"),
    "G": ("gauss", "umk"),
    "Gy": ("gray", "umck"),
    "Sv": ("sievert", "um"),
    "Bq": ("becquerel", "mkMGTP"),
    "Ci": ("curie", "pnum"),
    "Da": ("dalton", "kM"),
    "rad": ("radian", "um"),
    "pc": ("parsec", "kMG"),
    "yr": ("year", "kMG"),
    "B": ("byte", "kMGTPE"),
    "b": ("barn", "fpn"),
    "bit": ("bit", "kMGT"),
}
_PLAIN = {
    "%": "percent", "％": "percent", "‰": "permille", "ppm": "ppm", "ppmv": "ppm",
    "ppb": "millippm", "ppbv": "millippm", "ppt": "microppm", "°": "degree", "º": "degree",
    "˚": "degree", "◦": "degree", "℃": "degree_Celsius", "℉": "degree_Fahrenheit",
    "oC": "degree_Celsius", "C": "degree_Celsius", "F": "degree_Fahrenheit", "′": "foot",
    "'": "foot", "’": "foot", "″": "inch", '"': "inch", "”": "inch", "''": "inch", "′′": "inch",
    "in": "inch",
    "ft": "foot", "Å": "angstrom", "\u212b": "angstrom", "au": "astronomical_unit",
    "AU": "astronomical_unit", "ly": "light_year", "ha": "hectare", "cc": "centimeter ** 3",
    "min": "minute", "h": "hour", "d": "day", "y": "year", "mo": "month", "ka": "kiloyear",
    "ky": "kiloyear", "Ma": "megayear", "My": "megayear", "Ga": "gigayear", "sr": "steradian",
    "mas": "milliarcsecond", "cd": "candela", "lm": "lumen", "lx": "lux", "Wb": "weber",
    "Oe": "oersted", "dB": "decibel", "dBm": "decibelmilliwatt", "mmHg": "millimeter_Hg", "bp": "",
    "kbp": "", "Mbp": "", "Js": "joule * second", "Ns": "newton * second", "'C": "degree_Celsius",
    "'F": "degree_Fahrenheit", "Nm": "newton * meter", "cP": "centipoise", "erg": "erg",
    "KB": "kilobyte", "KiB": "kibibyte", "MiB": "mebibyte", "GiB": "gibibyte", "TiB": "tebibyte",
    "Kb": "kilobit", "Mb": "megabit", "Gb": "gigabit", "MP": "megapixel", "Km": "kilometer",
    "Kg": "kilogram", "ML": "milliliter", "mcg": "microgram", "st": "stone", "kn": "knot",
    "rpm": "revolutions_per_minute", "mph": "mile / hour", "U": "enzyme_unit", "p": "centiGBP",
    "¢": "centiUSD", "c": "centiUSD",
}  # fmt: skip
for _degree in "°º˚◦":
    for _gap in ("", " "):
        _PLAIN |= {f"{_degree}{_gap}C": "degree_Celsius", f"{_degree}{_gap}F": "degree_Fahrenheit"}
    _PLAIN |= {f"{_degree}c": "degree_Celsius", f"{_degree}K": "kelvin"}
    _PLAIN |= {f"{_degree}{point}": "degree" for point in "NSEW"}

# These are as often something else (Fig. 3A, the 90s, 5 in a row), so context has to agree.
_DOUBTFUL = """b fb pb nb A B C F G H K M N S T U c d p s y in pm st mo pc bar My VA MP us ky mas '
    ’ " ” '' stone bars tesla teslas curie newton pascal mole moles molars revolution revolutions
    cal Da gray grays rem henry weber siemens barn barns gill gills dram grain grains league
    leagues kip poise stokes lumen"""
DOUBTFUL = frozenset(_DOUBTFUL.split())

# How each language spells the prefixes, folded.
PREFIX_WORDS = {name: name for name in _PREFIXES.values()} | {
    "mikro": "micro", "mili": "milli", "zenti": "centi", "dezi": "deci", "hekto": "hecto",
    "deca": "deca",
}  # fmt: skip


def _symbols() -> dict[str, str]:
    symbols = {}
    for symbol, (name, prefixes) in _PREFIXED.items():
        symbols[symbol] = name
        for prefix in prefixes.replace("u", "uμµ"):
            symbols[prefix + symbol] = _PREFIXES[prefix] + name
    return symbols | _PLAIN


SYMBOLS = _symbols()
