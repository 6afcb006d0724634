"""How many SMS a text costs (3GPP TS 23.038)."""

GSM_BASIC = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
GSM_ESCAPED = frozenset("^{}\\[]~|€\f")
GSM = GSM_BASIC | GSM_ESCAPED


def is_gsm(text: str) -> bool:
    """One character outside the GSM alphabet makes the whole text UCS-2."""
    return GSM.issuperset(text)


def count_segments(text: str) -> int:
    """A character that takes two units is never split between parts.

    >>> count_segments("a" * 160), count_segments("€" * 81), count_segments("😀" * 36)
    (1, 2, 2)
    """
    if is_gsm(text):
        whole, part, sizes = 160, 153, [1 + (letter in GSM_ESCAPED) for letter in text]
    else:
        whole, part, sizes = 70, 67, [1 + (ord(letter) > 0xFFFF) for letter in text]
    if sum(sizes) <= whole:
        return 1 if text else 0
    segments, used = 1, 0
    for size in sizes:
        if used + size > part:
            segments, used = segments + 1, 0
        used += size
    return segments
