"""The saved tracker. docs/saving.md describes the file."""
