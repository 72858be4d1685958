"""Domains for exact numbers, dates, dicts, records and objects."""
