"""The evidence behind `suggest`: vectors, spelling, and what the text itself says of two terms."""
