"""Chinese numerals, alone or mixed with digits: 三百五, 1億2000萬, 百分之五, 三分之一, 七成."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from numeracy_jax.numerals.languages.language import load_language
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.units.grammar import read_unit
from numeracy_jax.quantities.draft import Draft, Form, exact, plain

_CHINESE = load_language("zh")
_DIGITS = {character: int(value) for character, value in _CHINESE.cardinals.items()}
_SCALES = _CHINESE.scales
_START = re.compile(f"[{''.join(_DIGITS)}{''.join(_SCALES)}半]|[\\d.-]")
_LONGEST, _LARGEST = 80, 10**20  # characters, and value
_SPACES = re.compile(" {0,3}")
_ROUGHLY = "多余餘几幾来來个個"  # inside a number: 二十多万
_POINT = re.compile(f" ?[点點] ?((?:[{''.join(_DIGITS)}] ?)+)(?![十拾刻])")
_OVER = re.compile(" *分 *之 *")
_MINUS = re.compile(r"(?:(?<![胜勝抱背担擔辜欺肩])[负負]|零下) ?\Z")
_TENTHS = re.compile(
    f" ?(?:折(?![叠扣])|成(?![本都功为為立交员員长長])(?: ?([半{''.join(_DIGITS)}\\d]))?)"
)
_DISCOUNT = re.compile("([1-9一二三四五六七八九]) ?([1-9一二三四五六七八九])(?= ?折)")
_MEASURE_WORDS = frozenset(
    "个個名位人家户戶只隻条條张張本件台臺辆輛架艘座栋棟套间間所种種类類项項次场場届屆期倍份股手层層楼樓"
    "双雙对對组組批篇首部片块塊支枝根颗顆粒瓶杯碗箱包头頭匹口号號页頁章节節季轮輪笔筆宗起款枚点點分两兩大"
)
_TAKE_A_HALF = frozenset("吨噸米里斤年天岁歲倍")
# Words that only look like a number and its measure.
_IDIOMS = re.compile(
    r"(?<=[统統唯万萬之单單同每这這那某逐进進周期])一|一(?:起|度|[点點]|大|部分|口|手|块儿|对一)|十分(?![钟鐘之])"
    r"|[万萬]一|一一|五台山|(?<=[星周週期])[一二三四五六](?![十百千万])|(?<=[大登着])[陆陸]|(?<=[队隊])伍"
    r"|零[件部]|三星|[二四]手|(?<=[上下前后後大])半|半[导導]"
    r"|[陆陸伍肆](?=[家名位])"
)
_VAGUE = re.compile(r"(?<=[数數几幾])[十百千万萬亿億]+")  # 数十亿 is billions
_STANDS_ALONE = re.compile(r"(?<![\u3400-\u9fff])|(?<=[是为為于於])")
_ENDS_PHRASE = re.compile(r"(?![\u3400-\u9fff])|[的和而却这這]")


class _Whole(NamedTuple):
    value: Fraction
    end: int
    scale: int = 1  # that it ends with
    high: Fraction | None = None  # 三四个 is three or four


def find_chinese(text: str, numerals: Sequence[Numeral]) -> Iterator[Draft]:
    """The numbers that hold a Chinese character. Those in digits alone are the scanner's."""
    in_digits = {numeral.start: numeral for numeral in numerals if numeral.value is not None}
    at = 0
    while first := _START.search(text, at):
        start = first.start()
        if vague := _VAGUE.match(text, start):
            at = vague.end()
            continue
        draft = None if _IDIOMS.match(text, start) else _read_number(text, start, in_digits)
        at = draft.end if draft else start + 1
        numeral = in_digits.get(start)
        if draft and not (numeral and (numeral.start, numeral.end) == (draft.start, draft.end)):
            yield draft


def _read_number(text: str, start: int, in_digits: dict[int, Numeral]) -> Draft | None:
    whole = _read_whole(text, start, in_digits)
    if not whole:
        return None
    value, end = whole.value, whole.end
    draft = Draft(start, end, None, scale=whole.scale)
    draft.high = plain(whole.high) if whole.high else None
    if share := _read_share(text, start, whole, in_digits):
        value, draft.end, draft.unit = share
        draft.form, draft.scale = Form.CARDINAL if draft.unit else Form.FRACTION, 1
    elif tenths := _TENTHS.match(text, end):
        extra = 5 if tenths[1] == "半" else _DIGITS.get(tenths[1]) or int(tenths[1] or 0)
        value = (value if value > 10 else 10 * value) + extra  # 九五折 is 95%
        draft.end, draft.unit, draft.high = tenths.end(), "percent", None
    elif text.startswith("打", end) and start not in in_digits:
        value, draft.end = 12 * value, end + 1
    elif text.startswith(("个半", "個半"), end):  # 两个半小时
        value, draft.end = value + Fraction(1, 2), end + 2
    elif text[start:end] == "半" and text[start - 1 : start] in _TAKE_A_HALF:
        draft.form = Form.FRACTION
    elif text[start - 1 : start] == "第":
        draft.start, draft.form, draft.type = start - 1, Form.ORDINAL, "ORDINAL"
    elif start not in in_digits and not _is_number(text, start, end):
        return None

    if minus := _MINUS.search(text, max(start - 3, 0), start):
        value, draft.start = -value, minus.start()
    draft.value = plain(value)
    return draft


def _is_number(text: str, start: int, end: int) -> bool:
    """One character is more often part of a word, unless a unit or a measure word follows."""
    written = text[start:end]
    is_bare_scale = all(_SCALES.get(character, 0) > 10 for character in written)  # 千万, 百度
    if len(written) > 1 and not is_bare_scale:
        return True
    if is_bare_scale:
        return len(written) > 1 and read_unit(text, end, _CHINESE) is not None
    if text[end : end + 1] in _MEASURE_WORDS or read_unit(text, end, _CHINESE):
        return True
    return bool(_STANDS_ALONE.match(text, start) and _ENDS_PHRASE.match(text, end))


def _read_share(
    text: str, start: int, whole: _Whole, in_digits: dict[int, Numeral]
) -> tuple[Fraction, int, str | None] | None:
    """The value, end and unit of a 三分之一 or 百分之五 whose denominator is `whole`."""
    over = _OVER.match(text, whole.end)
    if not over or not whole.value:
        return None
    is_negative = text.startswith(("负", "負"), over.end())
    numerator = _read_whole(text, over.end() + is_negative, in_digits)
    if not numerator:
        return None
    share = numerator.value / whole.value * (-1 if is_negative else 1)
    if _SCALES.get(text[start], 0) >= 100:
        return 100 * share, numerator.end, "percent"
    return share, numerator.end, None


def _read_whole(text: str, start: int, in_digits: dict[int, Numeral]) -> _Whole | None:
    if text.startswith("半", start):
        scale = _SCALES.get(text[start + 1 : start + 2], 1)
        return _Whole(Fraction(scale, 2), start + 1 + (scale > 1))
    if text.startswith("一半", start):
        return _Whole(Fraction(1, 2), start + 2)
    if row := _read_row_of_digits(text, start):
        return row

    terms: list[Fraction] = []
    pending: Fraction | None = None  # a digit that waits for its scale
    at = end = start
    scale, is_short = 1, False  # 四百五 is short for 四百五十
    while at < len(text) and at - start < _LONGEST and not (terms and terms[0] > _LARGEST):
        character, numeral = text[at], in_digits.get(at)
        if pending is None and numeral and (at == start or _continues(text, numeral, end, scale)):
            pending, end, is_short = exact(numeral.value), numeral.end, False
        elif character in "两兩" and terms and text[at + 1 : at + 2] not in _SCALES:
            break  # 三十两 is a weight
        elif pending is None and character in _DIGITS:
            is_zero = _DIGITS[character] == 0 and bool(terms)
            is_short = scale > 10 and _DIGITS.get(text[end - 1]) != 0
            pending, end = None if is_zero else Fraction(_DIGITS[character]), at + 1
        elif character in _SCALES and not (at > start and read_unit(text, at, _CHINESE)):
            if pending is None and 1 < scale <= _SCALES[character] < 10_000:  # 七十百分位
                break
            scale, end = _SCALES[character], at + 1
            terms, pending = _multiplied(terms, pending, scale), None
        elif character in _ROUGHLY and text[at + 1 : at + 2] in _SCALES and at > start:
            at += 1
            continue
        elif pending is not None and (point := _POINT.match(text, at)):
            pending = pending * (scale // 10 if is_short else 1) + _decimals(point[1])
            end, is_short = point.end() - point[0].endswith(" "), False
        else:
            break
        at = _skip_spaces(text, end)

    if end == start:
        return None
    if pending is None and (point := _POINT.match(text, end)):
        return _Whole(sum(terms, _decimals(point[1])), point.end())
    if pending is not None and is_short and not text.startswith(("个", "個"), end):
        pending *= scale // 10
    return _Whole(sum(terms, pending or Fraction(0)), end, scale if pending is None else 1)


def _read_row_of_digits(text: str, start: int) -> _Whole | None:
    """二〇一九 is read digit by digit, but 三四 is three or four."""
    if discount := _DISCOUNT.match(text, start):
        tens, ones = (_DIGITS.get(digit) or int(digit) for digit in discount.groups())
        return _Whole(Fraction(10 * tens + ones), discount.end())
    end = start
    while text[end : end + 1] in _DIGITS and end - start < 20:
        end += 1
    digits = [_DIGITS[character] for character in text[start:end]]
    if len(digits) < 2 or text[end - 1] in "两兩":
        return None
    if len(digits) == 2 and digits[1] == digits[0] + 1:
        scale = _SCALES.get(text[end : end + 1], 1)
        low, high = (Fraction(digit * scale) for digit in digits)
        return _Whole(low, end + (scale > 1), high=high)
    return _Whole(Fraction("".join(map(str, digits))), end)


def _multiplied(terms: list[Fraction], pending: Fraction | None, scale: int) -> list[Fraction]:
    """A scale takes in every smaller term before it, and in 万万 an equal one."""
    is_large = scale >= 10_000
    if pending is None and is_large and terms and terms[-1] >= scale:
        return [*terms[:-1], terms[-1] * scale]
    smaller = [term for term in terms if abs(term) < scale and is_large]
    factor = sum(smaller, pending or Fraction(0)) or Fraction(1)
    return [*terms[: len(terms) - len(smaller)], factor * scale]


def _continues(text: str, numeral: Numeral, end: int, scale: int) -> bool:
    """Whether digits go on with the number that ended at `end`, as the 2000 of 1億2000萬 does."""
    has_scale = 1 < _SCALES.get(text[numeral.end : numeral.end + 1], 1) < scale or (
        text[end - 1] == "零"
    )
    return 0 <= (numeral.value or 0) < scale and (has_scale or numeral.start == end)


def _decimals(written: str) -> Fraction:
    return Fraction("0." + "".join(str(_DIGITS[digit]) for digit in written if digit != " "))


def _skip_spaces(text: str, at: int) -> int:
    spaces = _SPACES.match(text, at)
    return spaces.end() if spaces else at
