"""Reviewing a Placer's answers: tables, the review page, decisions and taxonomy updates."""
