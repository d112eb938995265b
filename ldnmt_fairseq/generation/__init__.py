"""Decoding: `factory.build_generator` assembles a `TranslationGenerator` from these modules."""
