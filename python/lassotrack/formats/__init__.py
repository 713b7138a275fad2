"""Reading and writing the text files that hold boxes and tracks."""
