"""Bilingual lexicons: induction, user files, term matching and transliteration."""
