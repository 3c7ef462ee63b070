"""Arrays in, arrays changed. Nothing here knows of Lightning."""
