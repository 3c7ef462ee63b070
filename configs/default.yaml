# Skip-gram on the text alone. Then the lexicons are grafted on, and the text weighs each of their links.
# Every other setting has its class's default, which `lexigraft train --help` shows.
format_version: 3
extends: null
graft: true
