"""The live loop, exactness, and the project folder."""
