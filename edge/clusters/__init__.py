"""The online model of a language's sounds, and its file."""
