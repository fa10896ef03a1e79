"""Dates in words."""

from datetime import date

from babel.dates import format_date, format_interval, format_skeleton

LONGEST_IN_DAYS = 45  # a longer span is given in months


def in_words(day: date, language: str) -> str:
    """Return a date as a language writes it.

    >>> in_words(date(2026, 5, 3), "en_GB"), in_words(date(2026, 5, 3), "de")
    ('3 May 2026', '3. Mai 2026')
    """
    return format_date(day, "long", language or "en")


def span_in_words(first: date, last: date, language: str) -> str:
    """Return the days from one date to another or, if they are many, the months."""
    language = language or "en"
    if first == last:
        return in_words(first, language)
    if (last - first).days <= LONGEST_IN_DAYS:
        return format_interval(first, last, "yMMMd", locale=language)
    if first.year == last.year:
        return format_interval(first, last, "yMMMM", locale=language)
    return " \u2013 ".join(format_skeleton("y", day, locale=language) for day in (first, last))
