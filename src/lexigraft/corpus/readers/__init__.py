"""The readers that turn each supported corpus format into documents."""
